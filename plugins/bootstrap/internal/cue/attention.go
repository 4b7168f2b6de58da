package cue

import (
	"regexp"
	"slices"

	"github.com/elizago/elizago/plugins/internal/lazy"
)

// English has no form for an order, so one is told by what stands around it.
const (
	orderOpens = `^ (?:(?:ok|okay|now|just|please|pls|kindly|and|so|oh|hey|bot|you|can you|could you|would you|will you|would you mind|` +
		`i (?:want|need|d like|would like) you to|you (?:can|should|must|need to)|time to) )*`
	orderEnds = `(?:(?:please|pls|now|right now|already|here|in here|anymore|again|thanks|for me|for us|today|tonight|a (?:bit|moment|minute|while)|(?:in )?` + thisRoom + `) )*` +
		`(?:(?:until|till|unless|while|from now|and (?:let|wait)|for (?:now|a|an|the (?:rest|next|moment|time|day|night)|\d+|one|two|five|ten|today|good)) .*)?$`
	thisRoom = `(?:this|the|our) (?:room|chat|channel|conversation|thread|group|server)`
	talking  = `(?:talking|speaking|replying|responding|answering|messaging|posting|chatting|writing|spamming|interrupting|chiming in)(?: to)?(?: me| us| (?:my|our) messages)?`
)

func order(words string) func() *regexp.Regexp {
	return lazy.Pattern(orderOpens + `(?:` + words + `) ` + orderEnds)
}

var (
	muteOrder = order(`shut up|shut it|(?:be|being|keep|keeping|stay|staying|go|remain) (?:quiet|silent|mute|muted)|quiet(?: down)?|silence(?: yourself)?|` +
		`hush|shush|sh+|stfu|pipe down|zip it|(?:stop|quit) ` + talking + `|(?:do not|don t|dont) (?:talk|speak|reply|respond|answer|say anything)(?: to (?:me|us))?|` +
		`mute(?: yourself)?|leave (?:me|us) alone|no more (?:messages|replies|talking)|stay out of (?:this|it)`)

	// beQuiet has a line for each language or family.
	beQuiet = anyOf(`
		cállate, cállese, callarte, guarda silencio, guardar silencio, deja de hablar, deja de responder, dejar de hablar, dejar de responder, no hables más, no respondas más, silencio por favor, silencia este, silencia esta, silénciate
		cale se, cala te, cala a boca, cale a boca, fique quieto, fique quieta, fica quieto, fica quieta, ficar quieto, ficar quieta, fique em silêncio, fica em silêncio, pare de falar, para de falar, pare de responder, silencie este, silencie esta
		tais toi, taisez vous, te taire, vous taire, ferme la, arrête de parler, arrêtez de parler, arrête de répondre, arrêter de répondre, ne réponds plus, ne parle plus, reste silencieu*, sois silencieu*, silence s il
		stai zitto, stai zitta, sta zitto, sta zitta, stare zitto, stare zitta, taci, fai silenzio, resta in silenzio, smetti di parlare, smettila di parlare, smetti di rispondere, non rispondere più, silenzia questa
		taci din gură, nu mai vorbi, nu mai răspunde
		sei still, sei bitte still, sei jetzt still, sei mal still, sei ruhig, sei bitte ruhig, sei leise, sei bitte leise, seien sie still, seien sie bitte still, bitte still sein, mal still sein, halt den mund, halt die klappe, schweig, hör auf zu reden, hör auf zu antworten, hör bitte auf zu antworten, antworte nicht mehr, schalte dich stumm, chat stumm, raum stumm, ruhe bitte
		wees stil, wees even stil, hou je mond, houd je mond, stop met praten, stop met antwoorden, zwijg
		var tyst, håll tyst, sluta prata, sluta svara, vær stille, ti stille, hold kjeft, hold kæft, slutt å snakke, ole hiljaa, lopeta puhuminen
		bądź cicho, zamknij się, milcz, zamilcz, przestań mówić, przestań odpowiadać, buď zticha, buď potichu, buď ticho, mlč, přestaň mluvit, šuti, ćuti, budi tiho
		замолчи*, молчи, помолчи*, заткнись, перестань отвечать, перестань говорить, хватит болтать, больше не отвечай, замовкни, мовчи, помовчи, млъкни
		maradj csendben, hallgass el, légy csendben, σώπα, σκάσε, κάνε ησυχία, σταμάτα να μιλάς
		sessiz ol, sessiz kal, sus artık, sus lütfen, lütfen sus, susar mısın, konuşmayı bırak
		اسكت, اسكتي, اصمت, اصمتي, توقف عن الكلام, توقف عن الرد, ساکت شو, ساکت باش, خاموش رہو, چپ رہو, שתוק, תשתוק, תשתקי, תהיה בשקט, תהיי בשקט
		चुप रहो, चुप रहें, चुप रहिए, चुप हो जा*, बोलना बंद, chup raho, চুপ কর*, চুপ থাক*
		diamlah, tolong diam, diam dulu, berhenti bicara, berhenti membalas, tumahimik ka, nyamaza, kaa kimya, im lặng đi, hãy im lặng, im đi, đừng nói nữa, เงียบหน่อย, เงียบไป, หยุดพูด, หุบปาก
		闭嘴, 閉嘴, 请安静, 請安靜, 安静一, 安靜一, 安静点, 安靜點, 保持安静, 保持安靜, 保持沉默, 别说话, 別說話, 不要说话, 不要說話, 别再回复, 不要再回复, 停止回复, 静音这, 请静音
		黙って, 黙れ, だまって, 静かにして, しずかにして, 話さないで, しゃべらないで, 返信しないで, ミュートして
		조용히 해, 조용히 좀, 조용히 하세, 조용히 있어, 닥쳐, 말하지 마, 그만 말해, 음소거해`)
	// aboutIt makes the same words a request to keep a secret, or a report.
	aboutIt = anyOf(`
		about, sobre, acerca, de esto, de eso, sur, à propos, über, darüber, davon, riguardo, su, over, om, о, об, про, o tym
		secret*, segret*, segred*, geheim*, секрет*, 秘密, 内緒, 关于, 關於, について, のこと, には, 비밀, 에게, 한테
		dijo, dice, disse, dit, sagte, gesagt, detto, сказал*, 言われ, 对我说, significa, signifie, bedeutet, heißt, значит, 意味, 意思, mean, means, translate`)

	unmute = anyOf(`
		unmute*, talk, speak, again, come back, wake up, resume, rejoin, habla*, vuelve, fala*, volta*, parl*, reviens, torna, sprich, sprechen, red*, wieder
		praten, weer, igen, igjen, mów*, znowu, mluv*, говор*, снова, опять, konuş*, تكلم, تحدث, דבר, बोल*, bicara, nói, พูด, 说话, 說話, 取消静音, 話, しゃべ, 解除, 말해, 해제`)

	follow = anyOf(`
		follow this, follow the, follow our, follow along, join in, join the conversation, take part, participate, chime in, every message, all messages, all our messages, pay attention
		sigue est*, siga est*, participa, suis cette, suis ce, participe, segui quest*, partecipa, folge dies*, mach mit, volg dit, volg deze
		следи за, участвуй, obserwuj, takip et, تابع, 关注这, 關注這, 参与, フォローして, 参加して, 팔로우, 참여해`)
	unfollow = anyOf(`
		unfollow*, stop following, every message, only when, only if, deja de seguir, pare de seguir, arrête de suivre, ne suis plus, smetti di seguire, entfolge*, nicht mehr
		ontvolg*, перестань следить, не следи, przestań obserwować, takibi bırak, 取消关注, 取消關注, フォロー解除, フォローをやめ, 언팔`)

	noAnswer = order(`ignore (?:this|that|me)(?: message)?|(?:do not|don t|dont|no need to) (?:reply|respond|answer)(?: to)?(?: this| that)?(?: message)?|no (?:reply|response|answer) needed`)
)

// Mute matches an order to be quiet.
func (m Message) Mute() bool {
	return slices.ContainsFunc(m.clauses, muteOrder().MatchString) || m.has(beQuiet) && !m.has(aboutIt)
}

// Unmute is loose, since it is only asked of a message that names the agent in a muted room.
func (m Message) Unmute() bool { return m.has(unmute) }

// Follow matches a request to answer every message.
func (m Message) Follow() bool { return m.has(follow) && !m.has(aboutIt) }

// Unfollow matches a request to answer less.
func (m Message) Unfollow() bool { return m.has(unfollow) || m.Mute() }

// NoAnswer matches a request to leave this message unanswered.
func (m Message) NoAnswer() bool { return slices.ContainsFunc(m.clauses, noAnswer().MatchString) }
