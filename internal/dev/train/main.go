// Train learns the model of main text from the development set of WCXB, by Murrough Foley (CC BY 4.0).
//
//	go run ./internal/dev/train PAGES            writes internal/maintext/model/model.bin.gz
//	go run ./internal/dev/train -validate PAGES  scores each fifth of the sites with a model of the others
//
// On one architecture, the same pages always give the same model.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/politely/politely/internal/dev/wcxb"
	"github.com/politely/politely/internal/maintext"
	"github.com/politely/politely/internal/maintext/model"
)

func main() {
	out := flag.String("out", "internal/maintext/model/model.bin.gz", "the `file` to write")
	validate := flag.Bool("validate", false, "cross-validate, and write nothing")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("name the folder with the pages and expected.jsonl")
	}
	pages, err := wcxb.Load(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	examples := prepare(pages)
	if *validate {
		fmt.Print(crossValidate(examples))
		return
	}
	var file bytes.Buffer
	if err := train(examples).Write(&file); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(*out, file.Bytes(), 0o644); err != nil {
		log.Fatal(err)
	}
}

// crossValidate trains every stage anew for each fold, so that no part of a model has seen a site that it is scored on.
func crossValidate(examples []*example) wcxb.Results {
	const folds = 5
	results := wcxb.Results{}
	var scorer model.Scorer
	var chooser maintext.Chooser
	for fold := range folds {
		var seen, unseen []*example
		for _, e := range examples {
			if e.site%folds == fold {
				unseen = append(unseen, e)
			} else {
				seen = append(seen, e)
			}
		}
		trained := train(seen)
		for _, e := range unseen {
			chooser.Choose(&e.outline, scorer.Score(trained, &e.outline))
			results.Add(e.Page, chooser.Text())
		}
		log.Printf("fold %d of %d", fold+1, folds)
	}
	return results
}
