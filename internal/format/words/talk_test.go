package words

import (
	"strings"
	"testing"
)

var kindNames = [...]string{Whole: "whole", SmallTalk: "small talk", FollowUp: "a follow-up", Assent: "an assent"}

func wantKind(t *testing.T, want Kind, messages string) {
	t.Helper()
	for message := range strings.FieldsFuncSeq(messages, func(r rune) bool { return r == '|' || r == '\n' }) {
		if got := KindOf(strings.TrimSpace(message), "Eliza Doolittle"); got != want {
			t.Errorf("%q is %s, want %s", message, kindNames[got], kindNames[want])
		}
	}
}

func TestSmallTalk(t *testing.T) {
	wantKind(t, SmallTalk, `thanks, that works! | hi Eliza | @Eliza Doolittle | Eliza? | ok cool | how are you? | 👍 | ❤️ !! | Thanksss :D | hello?
		Hey there, how are you today, Eliza? | Thank you so much for your help! | Great, that's exactly what I needed. | I'm fine, and you?
		no thanks | yes, thanks | Have a nice day | THANK YOU VERY MUCH | Nice to meet you | See you tomorrow | Good Morning!
		danke, das hat geklappt | Hallo, wie geht's? | ¡Muchas gracias! | hola, ¿como estas? | Merci beaucoup, ça marche | grazie mille
		muito obrigada | dank je wel | tack så mycket | mange tak | tusen takk | kiitos paljon | köszönöm szépen | mulțumesc mult
		çok teşekkürler | dzięki, działa | díky moc | terima kasih banyak | cảm ơn bạn | salamat po | Спасибо, всё работает! | дуже дякую
		много благодаря | ευχαριστώ πολύ | شكراً جزيلاً | خیلی ممنون | بہت شکریہ | תודה רבה | बहुत धन्यवाद | অনেক ধন্যবাদ | மிக்க நன்றி
		정말 감사합니다 ㅋㅋㅋ | 好的，谢谢你！ | 你好吗？ | ありがとう | どうもありがとうございました。 | Elizaさん、こんにちは | ขอบคุณมากครับ | ok danke`)
}

func TestAssent(t *testing.T) {
	wantKind(t, Assent, `yes | Yes please! | sure, Eliza | ja bitte | sí, por favor | はい | да`)
}

func TestFollowUps(t *testing.T) {
	wantKind(t, FollowUp, `and does it delete anything first? | why? | ?? | on Windows? | in Python 3? | thanks! and the refund? | What about the blue bicycle?
		How do I install it on Windows? | How much does that cost? | Where does she live? | tell me more | which one? | how long? | ok, why not
		thanks, but it doesn't work | ok is it good | does it work? | it works? | hi, is that all good? | Eliza, what else? | ok, do it | no
		und unter Windows? | Was kostet das? | danke, das hat nicht geklappt | ¿y en Windows? | e no Windows? | et pour les enfants ? | pourquoi ?
		а сколько это стоит? | 那Windows呢？ | 为什么？ | 它会删除文件吗 | それはいくらですか | Windowsでは？ | 그럼 환불은요? | 왜요?`)
}

func TestMessagesThatStandAlone(t *testing.T) {
	wantKind(t, Whole, `Where do I work? | hi, where do I work | What did Maria do with her dog? | Who is Maria? | Who am I? | What's my name? | Who is Will?
		What time is it? | What can you do? | refund policy | How do I delete a branch after it is merged? | What did I plan for this weekend?
		Is it possible to pay by card? | Thanks! What is the wifi password? | hello, my ticket is 4821 | What is a good morning routine?
		Which job is good? | hi, is John ok | Is Tom there? | men shoes | In which month did John move? | thanks, my son starts school | Is the help desk open today?
		Wo arbeite ich? | danke, wo ist mein Paket | ¿Dónde trabajo? | Où est ma commande ? | Где я работаю? | 我的狗叫什么名字？ | 哪个手机好
		私のかぎはどこですか | ありがとう。駅はどこですか | 열쇠는 어디에 있어요? | แมวอยู่ที่ไหน`)
	if long := "and " + strings.Repeat("so ", maxTalkBytes); KindOf(long) != Whole {
		t.Error("a long message does not stand alone")
	}
}

func TestEveryLanguageHasAPhrasebook(t *testing.T) {
	if len(phrasebooks) != len(languages)-1 {
		t.Fatalf("%d languages have %d phrasebooks", len(languages)-1, len(phrasebooks))
	}
	for i, book := range phrasebooks {
		if book.code != languages[i+1].code {
			t.Errorf("phrasebook %d is for %q", i, book.code)
		}
		// This fails for a phrase that is too long, or that means something else in a likelier language.
		for phrase := range strings.FieldsSeq(book.greetings + " " + book.pleasantries) {
			if kind := KindOf(strings.ReplaceAll(phrase, "-", " ")); kind != SmallTalk {
				t.Errorf("%s: %q is %s", book.code, phrase, kindNames[kind])
			}
		}
	}
}

func FuzzAMessageThatAsksForATicketIsNoSmallTalk(f *testing.F) {
	f.Add("thanks!!! ありがとう \xff ่ ー", "Eliza")
	f.Add("", "")
	f.Fuzz(func(t *testing.T, text, name string) {
		KindOf(text, name)
		if KindOf(text+" . ticket 4821?") == SmallTalk {
			t.Error("it is small talk")
		}
	})
}

func BenchmarkKindOf(b *testing.B) {
	for b.Loop() {
		KindOf(sampleMessage, "Eliza")
	}
}
