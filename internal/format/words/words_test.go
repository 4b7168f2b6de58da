package words

import (
	"slices"
	"strings"
	"sync"
	"testing"
)

func finds(query, text string) bool { return len(Shared(Keywords(query), Append(nil, text))) > 0 }

func TestAQueryFindsOtherFormsOfItsWords(t *testing.T) {
	for _, c := range [][2]string{
		{"ABC123", "the code is ＡＢＣ１２３"}, {"ＡＢＣ１２３", "abc123"}, {"ABC123", "order ABC-123"}, {"4821", "ticket T4821"},
		{"123", "رقم ١٢٣"}, {"२०२४", "in 2024"}, {"3", "on the 3rd"}, {"file", "the ﬁle"}, {"Acme", "Acme™ glue"},
		{"painting", "She paints."}, {"buy", "I bought it"}, {"went", "going home"}, {"child", "two children"},
		{"Maria", "Maria’s dog"}, {"O'Brien", "Mr OBrien's car"}, {"cafe", "at the café"}, {"cooperate", "co\u00adoperate"},
		{"informacion", "la información del vuelo"}, {"información", "la informacion del vuelo"}, {"facturas", "no tengo la factura"},
		{"hôtels", "je suis à l'hôtel"}, {"oeuf", "un œuf"}, {"ordini", "il numero dell'ordine"}, {"entregas", "a entrega não chegou"},
		{"STRASSE", "in der Straße"}, {"Haus", "die Häuser sind alt"}, {"boeken", "ik heb een boek"},
		{"bilar", "jag har en bil"}, {"huset", "jeg har et hus"}, {"talo", "hän on talossa"}, {"ház", "a házban van"},
		{"facturi", "unde este factura"}, {"istanbul", "İSTANBUL'da"}, {"ISPARTA", "ısparta"}, {"kitap", "bu kitaplar benim"},
		{"dostawy", "gdzie jest dostawa"}, {"lodz", "Łódź"}, {"objednávky", "kde je objednávka"}, {"beli", "saya sudah membeli buku"},
		{"pho", "tôi thích phở"}, {"доставки", "доставка"}, {"елка", "Ёлка"}, {"замок", "за́мок"}, {"замовлення", "у цьому замовленні є помилка"},
		{"пять", "п'ять"}, {"книга", "къде е книгата"}, {"ΟΔΟΣ", "οδός"}, {"παραγγελίες", "η παραγγελία μου"},
		{"كتاب", "قرأت الكِتَـاب"}, {"السيارات", "سيارتي جديدة"}, {"احمد", "أحمد"}, {"کتاب", "این کتاب\u200cها"},
		{"ספר", "הַסֵּפֶר"}, {"במלון", "המלונות"}, {"किताब", "मेरी किताबें"}, {"বাড়ি", "বাড়িতে"}, {"வீடு", "வீடுகள்"},
		{"열쇠", "열쇠는 서랍에 있어요"}, {"열쇠는 어디에 있어요?", "열쇠 찾았다"}, {"집이", "집에 가요"}, {"고양이", "고양이는 잔다"}, {"열쇠", "자동차열쇠를"},
		{"狗", "我的狗叫小白"}, {"我的狗在哪里？", "那只狗很可爱"}, {"iphone", "我买了iPhone手机"}, {"かぎ", "私のかぎはここです"},
		{"ｶﾒﾗ", "新しいカメラを買った"}, {"猫はどこですか", "うちの猫が寝た"}, {"แมว", "ฉันมีแมวสองตัว"}, {"ยาอยู่ที่ไหน", "กินยาทุกวัน"},
		{"ແມວ", "ຂ້ອຍມີແມວ"}, {"ឆ្កែ", "ខ្ញុំមានឆ្កែមួយ"}, {"ခွေး", "ငါ့ခွေးကလေး"}, {"ძაღლი", "ჩემი ძაღლი"},
		{"What do I like?", "I like bees"}, {"servers", "Мы обновили server вчера"},
	} {
		if !finds(c[0], c[1]) {
			t.Errorf("%q does not find %q", c[0], c[1])
		}
	}
}

func TestAQueryDoesNotFindOtherWords(t *testing.T) {
	for _, c := range [][2]string{
		{"かぎ", "かき"}, {"バス", "パス"}, {"мой дом", "мои дамы"}, {"бой", "бои\u0308"}, {"कम", "काम"}, {"ข้าว", "ขาว"},
		{"ABC123", "ABC124"}, {"100", "1000"}, {"win", "I won't"}, {"Don", "I don't"}, {"car", "take care of it"},
		{"사과", "사는 곳"}, {"我的狗在哪里？", "我的猫在这里"}, {"猫はどこですか", "駅はどこですか"}, {"แมวอยู่ที่ไหน", "รถอยู่ที่ไหน"},
		{"Tell me a joke", "They told us"},
		// Spanish would make one stem of each pair.
		{"pasta", "in the past"}, {"arena", "they aren"},
	} {
		if finds(c[0], c[1]) {
			t.Errorf("%q finds %q", c[0], c[1])
		}
	}
}

func TestKeywordsAreWithoutTheStopWordsOfTheirOwnLanguage(t *testing.T) {
	for query, want := range map[string]string{
		"When did my son die in the war?":   "son die war",
		"war hat":                           "war hat",
		"Dan called":                        "dan called",
		"Wo war die Katze, wissen Sie das?": "katze wissen",
		"¿Donde esta mi pedido?":            "pedido",
		"Qu'est-ce que c'est, le RER ?":     "rer",
		"Где мой заказ for the office?":     "заказ office",
		"Will I see Will in May?":           "see will may",
		"WHERE IS MY KEY":                   "key",
		"How Do I Reset My Password":        "reset password",
		"It's the dogs, isn't it? A dog!":   "dogs",
		"제 열쇠는 어디에 있어요?":                    "열쇠는",
		"狗呢":                                "狗 狗呢",
		"what is it":                        "",
	} {
		var got []string
		for _, keyword := range Keywords(query) {
			got = append(got, keyword.Word)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q has the keywords %q, want %q", query, got, want)
		}
	}
}

func TestAPartWeighsLessThanItsWord(t *testing.T) {
	for query, part := range map[string]string{"名字": "名", "abc123": "123", "자동차": "자동"} {
		weights := map[string]float64{}
		for _, keyword := range Keywords(query) {
			weights[keyword.Word] = keyword.Weight
		}
		if weights[query] != 1 || weights[part] <= 0 || weights[part] >= 1 {
			t.Errorf("%q has the weights %v", query, weights)
		}
	}
}

func TestTermsFollowTheWords(t *testing.T) {
	var numbers []bool
	for _, term := range Append(nil, "My ticket is 4821, or B7") {
		numbers = append(numbers, term.IsNumber())
	}
	if want := []bool{false, false, false, true, false, true}; !slices.Equal(numbers, want) {
		t.Errorf("the numbers are %v, want %v", numbers, want)
	}
}

// If this fails, the stored index of channel messages no longer fits: see [Term].
func TestStoredTermsStayTheSame(t *testing.T) {
	got := Append(nil, "Boats 4821 доставка 열쇠는 狗")
	if want := []Term{2044377390, 1386664851, 2510323296, 3473306334, 1600723214, 2157990914}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLimits(t *testing.T) {
	if padding := strings.Repeat(" ", MaxTextBytes-4); !finds("dog", padding+"dog") || finds("cat", padding+"dog cat") {
		t.Error("a text is not read up to its limit")
	}
	if finds(strings.Repeat(" ", MaxQueryBytes)+"dog", "dog") {
		t.Error("a query is read beyond its limit")
	}
	var long strings.Builder
	for i := range rune(200) {
		long.WriteRune('一' + i)
	}
	if got := len(All(long.String())); got != MaxKeywords {
		t.Errorf("a long query has %d keywords", got)
	}
}

func TestAWordMayBeReadInTwoLanguagesAtOnce(t *testing.T) {
	var group sync.WaitGroup
	for _, text := range []string{"these are the animales", "estos son los animales"} {
		want := Append(nil, text)
		group.Go(func() {
			for range 2000 {
				if got := Append(nil, text); !slices.Equal(got, want) {
					t.Errorf("%q became %v, and then %v", text, want, got)
					return
				}
			}
		})
	}
	group.Wait()
}

// Whatever language its neighbours suggest, a word finds itself.
func FuzzATextIsFoundByItsOwnWords(f *testing.F) {
	for _, seed := range []string{"l'été d'O'Brien's", "İıI ẞ ǅ", "ｶﾞｷﾞ かー 狗\ufe00", "열쇠는 ㅋㅋ", "เเมวำ ឆ្", "وَالـ ﷺ ١٢", "a\xff\u0301'", "1️⃣ ½ x'2", "її їхній"} {
		f.Add(seed, "und das ist")
		f.Add(seed, "це є bu bir چه")
	}
	f.Fuzz(func(t *testing.T, text, neighbours string) {
		if len(text)+len(neighbours) > 400 {
			t.Skip()
		}
		terms := Append(nil, neighbours+" . "+text)
		for _, keywords := range [][]Keyword{All(text), Keywords(text)} {
			if shared := Shared(keywords, terms); len(shared) != len(keywords) {
				t.Errorf("of %v, only %q are found", keywords, shared)
			}
		}
	})
}

const sampleMessage = "I finally took the kids camping last weekend, and we couldn't believe how quiet the lake was before Maria's friends arrived with their two dogs."

func BenchmarkAppend(b *testing.B) {
	var terms []Term
	for b.Loop() {
		terms = Append(terms[:0], sampleMessage)
	}
}

func BenchmarkKeywords(b *testing.B) {
	for b.Loop() {
		Keywords(sampleMessage)
	}
}
