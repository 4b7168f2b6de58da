package words

import (
	"strings"
	"unicode/utf8"
)

// Some particles have one form after a consonant and another after a vowel. That keeps the 과 of 사과.
const (
	koreanEndings = `의 에 에서 에게 한테 께서 도 만 로 까지 부터 처럼 보다 마다 에는 에도 에서는 에서도 에게는 로는 까지는 하고
		입니다 입니까 인가요 인데 하다 한다 하는 하면 하기 해 해요 해서 해줘 했다 했어 했어요 했나요 했는데 했습니다 합니다 합니까 하나요 하세요 할까요
		되나요 됩니다 됐어요 되었습니다 어요 아요 나요 습니다 습니까`
	koreanAfterConsonant = koreanEndings + " 은 이 을 과 으로 으로는 이랑 이나 이야 이다 이에요 이었어요 이라고"
	koreanAfterVowel     = koreanEndings + " 는 가 를 와 랑 야 예요 였어요 라고"
)

// stemKorean keeps the word too, as what looks like a particle may be its own last syllable.
func stemKorean(word string) []string { return []string{withoutParticle(word), word} }

func withoutParticle(word string) string {
	for at, previous := range word {
		at += utf8.RuneLen(previous)
		endings := koreanAfterConsonant
		if (previous-'가')%28 == 0 {
			endings = koreanAfterVowel
		}
		for ending := range strings.FieldsSeq(endings) {
			if word[at:] == ending {
				return cutEnding(word[:at], "들", 2)
			}
		}
	}
	return cutEnding(word, "들", 2)
}

// syllablePairs lets the nouns of a compound be found.
func syllablePairs(word string) (pairs []string) {
	if syllables := []rune(word); len(syllables) > 2 {
		for i := range syllables[1:] {
			pairs = append(pairs, string(syllables[i:i+2]))
		}
	}
	return pairs
}
