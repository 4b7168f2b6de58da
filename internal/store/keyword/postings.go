package keyword

import (
	"github.com/elizago/elizago/internal/format/words"
)

const (
	// A list gets postings if it has this many terms, and its entries are as long as passages are.
	// Short entries are about as quick to read as to skip.
	minPostedTerms, minMeanTerms = 1 << 19, 48

	// bucketBits tells terms apart just as well as a [filter] does.
	bucketBits = 19
)

// postings say which entries may have a term, so that a search need not read the others. They
// are made when a list is loaded, and never changed: an entry that comes later is always read.
type postings struct {
	// starts has, for each bucket of terms, where its part of seqs begins.
	starts [1<<bucketBits + 1]uint32
	seqs   []uint32
}

func bucketOf(term words.Term) uint32 { return uint32(term) >> (32 - bucketBits) }

// post marks the entries, or returns nil if they are not worth it.
func post(entries []Entry) *postings {
	terms := 0
	for i := range entries {
		terms += len(entries[i].Terms)
	}
	if terms < minPostedTerms || terms/len(entries) < minMeanTerms {
		return nil
	}
	// each visits every bucket of every entry once.
	each := func(visit func(bucket uint32, entry *Entry)) {
		last := make([]int32, 1<<bucketBits)
		for i := range entries {
			for _, term := range entries[i].Terms {
				if bucket := bucketOf(term); last[bucket] != int32(i+1) {
					last[bucket] = int32(i + 1)
					visit(bucket, &entries[i])
				}
			}
		}
	}
	// Each start is first the end of its part, and moves down as that is filled.
	p := new(postings)
	each(func(bucket uint32, _ *Entry) { p.starts[bucket]++ })
	for bucket := range 1 << bucketBits {
		p.starts[bucket+1] += p.starts[bucket]
	}
	p.seqs = make([]uint32, p.starts[1<<bucketBits])
	each(func(bucket uint32, entry *Entry) {
		p.starts[bucket]--
		p.seqs[p.starts[bucket]], entry.posted = uint32(entry.Seq), true
	})
	return p
}

func (p *postings) bytes() int {
	if p == nil {
		return 0
	}
	return 4 * (len(p.starts) + len(p.seqs))
}

// mark adds to a set the entries that may have a term.
func (p *postings) mark(set *bitSet, term words.Term) {
	bucket := bucketOf(term)
	for _, seq := range p.seqs[p.starts[bucket]:p.starts[bucket+1]] {
		set.add(seq)
	}
}
