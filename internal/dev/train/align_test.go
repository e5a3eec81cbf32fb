package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyTheCopyInItsPlaceIsContent(t *testing.T) {
	var blocks [][]string
	for block := range strings.SplitSeq("home|green tea|contact|green tea|let the water cool first|enjoy|share this", "|") {
		blocks = append(blocks, strings.Fields(block))
	}
	expected := strings.Fields("green tea let the water cool first 1 enjoy")
	assert.Equal(t, []float32{0, 0, 0, 2, 5, 1, 0}, align(blocks, expected))
}
