package words

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
)

// appendTerms adds the stems of a folded word, which are mostly one.
func (l *language) appendTerms(terms []Term, word string) []Term {
	add := func(stem string) { terms = appendNew(terms, termOf(l.code, stem)) }
	plain := unaccented(word)
	switch {
	case l.snowball != nil:
		add(unaccented(l.runSnowball(word)))
		// Snowball needs the accents, and people leave them out.
		if plain != word {
			add(unaccented(l.runSnowball(plain)))
		}
	case l.stems != nil:
		for _, stem := range l.stems(plain) {
			add(stem)
		}
	default:
		add(cutEnding(plain, l.endings, minStem))
	}
	return terms
}

func (l *language) runSnowball(word string) string {
	if l.code == "en" {
		if base, ok := irregular()[word]; ok {
			word = base
		}
	}
	env := snowballstem.NewEnv(word)
	l.snowball(env)
	if env.Current() == "" {
		return word
	}
	return env.Current()
}

// minStem is how many letters a light stemmer leaves.
const minStem = 3

// cutEnding removes the longest of a list of endings that leaves enough letters.
func cutEnding(word, endings string, keep int) string {
	return cut(word, endings, keep, strings.CutSuffix)
}

func cutPrefix(word, prefixes string, keep int) string {
	return cut(word, prefixes, keep, strings.CutPrefix)
}

func cut(word, affixes string, keep int, remove func(word, affix string) (string, bool)) string {
	stem := word
	for affix := range strings.FieldsSeq(affixes) {
		if rest, ok := remove(word, affix); ok && len(rest) < len(stem) && utf8.RuneCountInString(rest) >= keep {
			stem = rest
		}
	}
	return stem
}

func stemArabic(word string) []string {
	word = cutPrefix(word, "ال وال بال كال فال لل ولل", 2)
	stem := func(word string) string {
		return cutEnding(cutEnding(word, "ها هم نا كم ك ي ه تي ته تك تها تنا", minStem), "ات ان ون ين يه ي ه ا", minStem)
	}
	// A first letter may be a preposition, or the word's own.
	return []string{stem(word), stem(cutPrefix(word, "و ب ل", minStem+1))}
}

var hebrewFinals = strings.NewReplacer("ך", "כ", "ם", "מ", "ן", "נ", "ף", "פ", "ץ", "צ")

func stemHebrew(word string) []string {
	stem := func(word string) string { return cutEnding(hebrewFinals.Replace(word), "ימ ות ה ת י", minStem) }
	bare := cutPrefix(word, "ו", minStem)
	return []string{stem(word), stem(bare), stem(cutPrefix(bare, "ה ב ל מ ש כ מה שה שב כש", minStem))}
}

func stemHindi(word string) []string {
	return []string{cutEnding(word, "ा ि ी ु ू े ो ें ों ीं ां ाँ ाएं ाएँ ाओं ियां ियाँ ियों ता ती ते ना नी ने कर ेगा ेगी ेंगे ूंगा ूंगी", 2)}
}

func stemIndonesian(word string) []string {
	const keep = minStem + 1
	word = cutEnding(cutEnding(word, "lah kah pun", keep+1), "nya ku mu", keep)
	root := cutPrefix(word, "di ter ber me mem men meng pe pem pen peng per", keep)
	return []string{cutEnding(root, "kan an", keep), word}
}

// irregular maps English forms that no ending explains to their base.
var irregular = sync.OnceValue(func() map[string]string {
	bases := map[string]string{}
	for group := range strings.FieldsSeq(`
		become,became begin,began,begun bend,bent bite,bitten bleed,bled blow,blew,blown break,broke,broken
		bring,brought build,built burn,burnt buy,bought catch,caught choose,chose,chosen come,came deal,dealt
		dig,dug draw,drew,drawn dream,dreamt drink,drank,drunk drive,drove,driven eat,ate,eaten fall,fell,fallen
		feed,fed feel,felt fight,fought find,found flee,fled fly,flew,flown forget,forgot,forgotten
		forgive,forgave,forgiven freeze,froze,frozen get,got,gotten give,gave,given go,goes,went,gone
		grow,grew,grown hang,hung hear,heard hide,hid,hidden hold,held keep,kept know,knew,known lead,led
		learn,learnt lend,lent lose,lost make,made mean,meant meet,met overcome,overcame pay,paid
		rebuild,rebuilt ride,rode,ridden ring,rang run,ran say,said see,saw,seen seek,sought sell,sold send,sent
		shake,shook,shaken shoot,shot show,shown sing,sang,sung sink,sank,sunk sit,sat sleep,slept
		speak,spoke,spoken spend,spent stand,stood steal,stole,stolen stick,stuck strike,struck swim,swam,swum
		take,took,taken teach,taught tear,tore,torn tell,told think,thought throw,threw,thrown
		understand,understood wake,woke,woken wear,wore,worn win,won withdraw,withdrew,withdrawn write,wrote,written
		child,children grandchild,grandchildren foot,feet goose,geese half,halves knife,knives man,men mouse,mice
		person,people shelf,shelves thief,thieves tooth,teeth wife,wives wolf,wolves woman,women`) {
		forms := strings.Split(group, ",")
		for _, form := range forms[1:] {
			bases[form] = forms[0]
		}
	}
	return bases
})
