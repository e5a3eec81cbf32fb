package maintext

import (
	"regexp"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

// A markdownWriter converts the chosen content. The converter gets a clean copy of it, which has
// only the elements that Markdown can express, and only attributes that have been checked.
type markdownWriter struct {
	converter *converter.Converter
	copier    copier
}

func (w *markdownWriter) write(chosen *Chooser, pageURL string) string {
	if w.converter == nil {
		w.converter = newConverter()
	}
	markdown, err := w.converter.ConvertNode(w.copier.copy(chosen, pageURL))
	if err != nil {
		panic(err) // only a wrong choice of plugins fails
	}
	return strings.ToValidUTF8(string(markdown), "\uFFFD")
}

// newConverter returns a converter for text that is already escaped. The library's escaping can take quadratic time.
func newConverter() *converter.Converter {
	c := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(
			commonmark.WithListEndComment(false), // it would be raw HTML
			commonmark.WithHorizontalRule("---"),
		),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithHeaderPromotion(true), table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	))
	c.Register.RendererFor("a", converter.TagTypeInline, renderLink, converter.PriorityEarly)
	c.Register.RendererFor("img", converter.TagTypeInline, renderImage, converter.PriorityEarly)
	c.Register.RendererFor("blockquote", converter.TagTypeBlock, renderQuotation, converter.PriorityEarly)
	c.Register.PostRenderer(tightenLists, converter.PriorityStandard+50)
	return c
}

// renderLink writes a link whose one attribute is its URL. The library would encode the query anew, and change its meaning.
func renderLink(ctx converter.Context, w converter.Writer, link *html.Node) converter.RenderStatus {
	var content strings.Builder
	ctx.RenderChildNodes(ctx, &content, link)
	text := content.String()
	label := strings.TrimSpace(text)
	if label == "" {
		_, _ = w.WriteString(text)
		return converter.RenderSuccess
	}
	before, after, _ := strings.Cut(text, label)
	_, _ = w.WriteString(before + "[" + label + "](" + link.Attr[0].Val + ")" + after)
	return converter.RenderSuccess
}

// renderImage writes an image whose attributes are its URL and its escaped text. The library would let markup through.
func renderImage(_ converter.Context, w converter.Writer, image *html.Node) converter.RenderStatus {
	_, _ = w.WriteString("![" + image.Attr[1].Val + "](" + image.Attr[0].Val + ")")
	return converter.RenderSuccess
}

var quoteLines = strings.NewReplacer("\n", "\n> ", codeNewline, codeNewline+"> ")

// renderQuotation marks each line. The library misses those of a listing, which would then be read as Markdown.
func renderQuotation(ctx converter.Context, w converter.Writer, quotation *html.Node) converter.RenderStatus {
	var content strings.Builder
	ctx.RenderChildNodes(ctx, &content, quotation)
	text := blankLines.ReplaceAllString(strings.TrimSpace(content.String()), "\n\n")
	_, _ = w.WriteString("\n\n> " + quoteLines.Replace(text) + "\n\n")
	return converter.RenderSuccess
}

var (
	blankLines    = regexp.MustCompile(`\n\n\n+`)
	beforeSublist = regexp.MustCompile(`\n +(\n +(?:-|0*1\.) )`)
)

// tightenLists takes out the blank line between an item and its sublist. Listings still have their own mark for a new line.
func tightenLists(_ converter.Context, markdown []byte) []byte {
	return beforeSublist.ReplaceAll(markdown, []byte("$1"))
}
