// Package layout describes a document once, and writes it as terminal text or as Markdown.
// No text given to it can steer a terminal or become markup.
package layout

// Doc is a list of blocks. The zero value is an empty document. A block with nothing in it is left out.
type Doc struct {
	blocks []block
}

type block interface {
	terminal(t terminal) []string
	markdown() []string
}

// Row is a label and its value.
type Row struct {
	Label string
	Value Text
}

type (
	heading struct {
		level int
		text  Text
	}
	paragraph Text
	rows      []Row
	bullets   []Text
	lines     []Text
	table     struct {
		header []string
		rows   [][]Text
	}
	codeBlock struct{ language, text string }
	item      struct {
		head Text
		body *Doc
	}
	details struct {
		summary string
		body    *Doc
	}
)

// Title is the document's first line.
func (d *Doc) Title(parts ...Text) { d.add(heading{1, Join("", parts...)}) }

// Heading starts a section.
func (d *Doc) Heading(text string) { d.add(heading{2, Plain(text)}) }

// Subheading starts a part of a section.
func (d *Doc) Subheading(text string) { d.add(heading{3, Plain(text)}) }

// Paragraph adds the parts as running text.
func (d *Doc) Paragraph(parts ...Text) {
	if text := Join("", parts...); len(text) > 0 {
		d.add(paragraph(text))
	}
}

// Row adds a label and its value, aligned with the rows before it. A line feed in the value starts a new line,
// and a row without a label continues the one above.
func (d *Doc) Row(label string, value ...Text) {
	if text := Join("", value...); len(text) > 0 {
		d.add(append(takeLast[rows](d), Row{label, text}))
	}
}

// Bullet adds one entry to a list.
func (d *Doc) Bullet(parts ...Text) {
	if text := Join("", parts...); len(text) > 0 {
		d.add(append(takeLast[bullets](d), text))
	}
}

// Line adds a line that is never wrapped and keeps its spaces, as in a tree. In Markdown, such lines make a code block.
func (d *Doc) Line(parts ...Text) { d.add(append(takeLast[lines](d), Join("", parts...))) }

// Table adds aligned columns, leaving out those that are empty in every row. Only the last column is wrapped.
func (d *Doc) Table(header []string, rows [][]Text) {
	kept := table{rows: make([][]Text, len(rows))}
	for column, name := range header {
		cells, used := make([]Text, len(rows)), false
		for i, row := range rows {
			if column < len(row) && len(row[column]) > 0 {
				cells[i], used = row[column], true
			}
		}
		if !used {
			continue
		}
		kept.header = append(kept.header, name)
		for i, cell := range cells {
			kept.rows[i] = append(kept.rows[i], cell)
		}
	}
	if len(kept.header) > 0 {
		d.add(kept)
	}
}

// CodeBlock adds text as it is. The language, such as "yaml" or "diff", is for Markdown.
func (d *Doc) CodeBlock(language, text string) {
	if text != "" {
		d.add(codeBlock{language, text})
	}
}

// Command adds shell commands, one to a line, ready to be copied.
func (d *Doc) Command(text string) { d.CodeBlock("sh", text) }

// Item adds a line, and returns the document that is indented below it.
func (d *Doc) Item(head ...Text) *Doc {
	body := &Doc{}
	d.add(item{Join("", head...), body})
	return body
}

// Details adds a section that Markdown shows folded, and returns its body.
func (d *Doc) Details(summary string) *Doc {
	body := &Doc{}
	d.add(details{summary, body})
	return body
}

func (d *Doc) add(b block) { d.blocks = append(d.blocks, b) }

// takeLast removes and returns the last block, if it is a B.
func takeLast[B block](d *Doc) (last B) {
	if n := len(d.blocks); n > 0 {
		if b, ok := d.blocks[n-1].(B); ok {
			d.blocks = d.blocks[:n-1]
			return b
		}
	}
	return last
}

// hang puts first before the first line, and rest before the others that are not empty.
func hang(first, rest string, lines []string) []string {
	for i, line := range lines {
		if i == 0 {
			lines[i] = first + line
		} else if line != "" {
			lines[i] = rest + line
		}
	}
	return lines
}
