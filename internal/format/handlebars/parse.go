package handlebars

import "strings"

// A node is a text, a value or a block, as its token says.
type node struct {
	*token
	// body and otherwise are a block's parts before and after its else.
	body, otherwise []node
}

type parser struct {
	*firstError
	tokens []token // those not read yet
}

func parse(source string) ([]node, error) {
	s := scanner{firstError: firstError{source: source}}
	tokens := s.scan()
	p := parser{firstError: &s.firstError, tokens: tokens}
	body, end := p.body(0)
	if end != nil && end.kind == tokenClose {
		p.fail(end.offset, "{{/%.40s}} closes nothing; remove it, or open the block", end.call.path.name)
	} else if end != nil {
		p.fail(end.offset, "else is outside a block; put it between {{#if x}} and {{/if}}")
	}
	if p.err != nil {
		return nil, p.err
	}
	trimWhitespace(tokens)
	return body, nil
}

// body reads up to an else or a closing tag, and returns that tag as end.
// At the end of the template, end is nil.
func (p *parser) body(depth int) (nodes []node, end *token) {
	for len(p.tokens) > 0 && p.err == nil {
		next := &p.tokens[0]
		p.tokens = p.tokens[1:]
		switch next.kind {
		case tokenElse, tokenElseIf, tokenClose:
			return nodes, next
		case tokenOpen:
			nodes = append(nodes, p.block(next, depth+1))
		case tokenValue:
			p.check(next.call, false)
			fallthrough
		case tokenText:
			nodes = append(nodes, node{token: next})
		}
	}
	return nodes, nil
}

func (p *parser) block(open *token, depth int) node {
	block, end := p.branches(open, depth)
	switch name := open.call.path.name; {
	case end == nil:
		p.fail(open.offset, "this block is never closed; add {{/%.40s}}", name)
	case end.kind != tokenClose:
		p.fail(end.offset, "this block already has its else; remove one")
	case end.call.path.name != name || end.call.hasArguments():
		p.fail(end.offset, "this tag does not close the open block; write {{/%.40s}}", name)
	}
	if open.inverted {
		block.body, block.otherwise = block.otherwise, block.body
	}
	return block
}

// branches reads a block's body and its else parts. An else-if is a block
// inside otherwise that shares the closing tag.
func (p *parser) branches(open *token, depth int) (block node, end *token) {
	block.token = open
	if depth > maxDepth {
		p.fail(open.offset, "blocks and else-ifs nest more than %d deep; use fewer", maxDepth)
	}
	p.check(open.call, true)
	block.body, end = p.body(depth)
	if end == nil {
		return block, nil
	}
	switch end.kind {
	case tokenElse:
		block.otherwise, end = p.body(depth)
	case tokenElseIf:
		block.otherwise = make([]node, 1)
		block.otherwise[0], end = p.branches(end, depth+1)
		if end != nil {
			end.endsChain = true
		}
	}
	return block, end
}

// helper returns the name of the helper that c calls, or "" for a plain path.
func (c call) helper() string {
	switch c.path.name {
	case "if", "unless", "each", "with", "lookup":
		return c.path.name
	}
	return ""
}

func (c call) hasArguments() bool { return len(c.args) > 0 || c.includeZero != nil }

// check makes sure that c can run, so that a mistake in a rare branch shows at once.
func (f *firstError) check(c call, opensBlock bool) {
	switch helper := c.helper(); {
	case helper == "" && c.hasArguments():
		f.fail(c.offset, "unknown helper %.40q; use if, unless, each, with or lookup", c.path.name)
	case helper == "":
	case helper == "lookup" && (opensBlock || len(c.args) != 2):
		f.fail(c.offset, "lookup takes two arguments and no block; write {{lookup object key}}")
	case helper != "lookup" && (!opensBlock || len(c.args) != 1):
		f.fail(c.offset, "%s takes one argument and a block; write {{#%[1]s x}}...{{/%[1]s}}", helper)
	}
}

// trimWhitespace applies tildes, and removes the lines that hold nothing but a
// comment or a block's tag.
func trimWhitespace(tokens []token) {
	// Two tags may share the text between them, so judge all before trimming any.
	standalone := make([]bool, len(tokens))
	for i, tag := range tokens {
		standalone[i] = tag.kind != tokenText && tag.kind != tokenValue &&
			endsInBlankLine(tokens[:i]) && startsWithBlankLine(tokens[i+1:])
	}

	for i, tag := range tokens {
		if i > 0 {
			switch before := &tokens[i-1]; {
			case tag.trimBefore:
				before.text = strings.TrimRightFunc(before.text, isSpace)
			case standalone[i] && !tag.endsChain: // handlebars.js keeps that tag's indent.
				before.text = strings.TrimRight(before.text, " \t")
			}
		}
		if i+1 < len(tokens) {
			switch after := &tokens[i+1]; {
			case tag.trimAfter:
				after.text = strings.TrimLeftFunc(after.text, isSpace)
			case standalone[i]:
				rest := strings.TrimLeft(after.text, " \t")
				after.text = strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n")
			}
		}
	}
}

func endsInBlankLine(tokens []token) bool {
	if len(tokens) == 0 {
		return true
	}
	last := tokens[len(tokens)-1]
	newline := strings.LastIndexByte(last.text, '\n')
	return last.kind == tokenText && isBlank(last.text[newline+1:]) && (newline >= 0 || len(tokens) == 1)
}

func startsWithBlankLine(tokens []token) bool {
	if len(tokens) == 0 {
		return true
	}
	line, _, hasNewline := strings.Cut(tokens[0].text, "\n")
	return tokens[0].kind == tokenText && isBlank(line) && (hasNewline || len(tokens) == 1)
}

func isBlank(text string) bool { return strings.TrimLeftFunc(text, isSpace) == "" }
