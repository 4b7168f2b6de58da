package handlebars

import "strings"

// A node is a text, a value or a block, as its token says.
type node struct {
	*token
	// body and otherwise are a block's parts before and after its else.
	body, otherwise []node
}

type parser struct {
	source string
	tokens []token // those not read yet
}

func parse(source string) ([]node, error) {
	tokens, err := scan(source)
	if err != nil {
		return nil, err
	}
	p := parser{source: source, tokens: tokens}
	body, end, err := p.body(0)
	switch {
	case err != nil:
		return nil, err
	case end == nil:
		trimWhitespace(tokens)
		return body, nil
	case end.kind == tokenClose:
		return nil, errorAt(source, end.offset, "{{/%.40s}} closes nothing; remove it, or open the block", end.call.path.name)
	}
	return nil, errorAt(source, end.offset, "else is outside a block; put it between {{#if x}} and {{/if}}")
}

// body reads up to an else or a closing tag, and returns that tag as end.
// At the end of the template, end is nil.
func (p *parser) body(depth int) (nodes []node, end *token, err error) {
	for len(p.tokens) > 0 {
		next := node{token: &p.tokens[0]}
		p.tokens = p.tokens[1:]
		switch next.kind {
		case tokenElse, tokenElseIf, tokenClose:
			return nodes, next.token, nil
		case tokenComment:
			continue
		case tokenValue:
			err = next.call.check(p.source, false)
		case tokenOpen:
			next, err = p.block(next.token, depth+1)
		}
		if err != nil {
			return nil, nil, err
		}
		nodes = append(nodes, next)
	}
	return nodes, nil, nil
}

func (p *parser) block(open *token, depth int) (node, error) {
	block, end, err := p.branches(open, depth)
	name := open.call.path.name
	switch {
	case err != nil:
		return block, err
	case end == nil:
		return block, errorAt(p.source, open.offset, "this block is never closed; add {{/%.40s}}", name)
	case end.kind != tokenClose:
		return block, errorAt(p.source, end.offset, "this block already has its else; remove one")
	case end.call.path.name != name || end.call.hasArguments():
		return block, errorAt(p.source, end.offset, "this tag does not close the open block; write {{/%.40s}}", name)
	}
	if open.inverted {
		block.body, block.otherwise = block.otherwise, block.body
	}
	return block, nil
}

// branches reads a block's body and its else parts. An else-if is a block
// inside otherwise that shares the closing tag.
func (p *parser) branches(open *token, depth int) (block node, end *token, err error) {
	block.token = open
	if depth > maxDepth {
		return block, nil, errorAt(p.source, open.offset, "blocks and else-ifs nest more than %d deep; use fewer", maxDepth)
	}
	if err := open.call.check(p.source, true); err != nil {
		return block, nil, err
	}
	if block.body, end, err = p.body(depth); end == nil {
		return block, nil, err
	}
	switch end.kind {
	case tokenElse:
		block.otherwise, end, err = p.body(depth)
	case tokenElseIf:
		block.otherwise = make([]node, 1)
		if block.otherwise[0], end, err = p.branches(end, depth+1); end != nil {
			end.endsChain = true
		}
	}
	return block, end, err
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
func (c call) check(source string, opensBlock bool) error {
	switch helper := c.helper(); {
	case helper == "" && c.hasArguments():
		return errorAt(source, c.offset, "unknown helper %.40q; use if, unless, each, with or lookup", c.path.name)
	case helper == "":
		return nil
	case helper == "lookup" && (opensBlock || len(c.args) != 2):
		return errorAt(source, c.offset, "lookup takes two arguments and no block; write {{lookup object key}}")
	case helper != "lookup" && (!opensBlock || len(c.args) != 1):
		return errorAt(source, c.offset, "%s takes one argument and a block; write {{#%[1]s x}}...{{/%[1]s}}", helper)
	}
	return nil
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
