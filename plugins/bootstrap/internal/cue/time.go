package cue

import (
	"slices"
	"strings"
	"unicode"

	"github.com/elizago/elizago/plugins/internal/lazy"
)

const (
	weekdayName = `(?:mon|tues|wednes|thurs|fri|satur|sun)day`
	// repeatedly is how an English request to do something again and again begins or ends.
	repeatedly = `(?:(?:every|each) (?:other |\d+ |half )?(?:day|weekday|weekend|week|month|year|morning|afternoon|evening|night|hour|minute|` + weekdayName + `)s?|on weekdays|daily|hourly|weekly|` + weekdayName + `s)`
	atClock    = `at (?:\d\w*|noon|midnight)`
	shortly    = `in (?:\d+|an?|half an|one|two|three|five|ten|twenty) ?(?:sec|min|hour|hr)\w*`
	atAnHour   = `(?:` + atClock + `|` + shortly + `)`
	reportTo   = `(?:(?:tell|give|send|show|brief|update|ask|message|ping) (?:me|us)|let (?:me|us) know|check|summari[sz]e|report|look up|post|run|fetch)`
)

var (
	remindMe = lazy.Pattern(` (?:remind (?:me|us|everyone)|wake me|nudge me|(?:don t|dont|do not) let me forget) (.*)`)
	// ofThePast follows "remind me" in a question about what is known already.
	ofThePast = lazy.Pattern(`^(?:again |please |of |about )*(?:what|whats|who|whose|where|when|which|why|how|if|whether) `)
	// toldOf comes before "remind me" where nobody asks for anything.
	toldOf     = lazy.Pattern(` (?:they|these|those|that|did|didn t|don t|dont|not|never|always|still) remind (?:me|us) | \w+[^sy ]s remind (?:me|us) of `)
	pingMe     = lazy.Pattern(` (?:ping|notify|alert|buzz) (?:me|us) (?:(?:\S+ ){0,6}(?:about|to) |(?:tomorrow )?` + atAnHour + `(?: \d\w*)?(?: [ap]m)?(?: tomorrow| please)? $)`)
	setOne     = lazy.Pattern(` (?:set|add|create|make|schedule|need|want|like|give me|put) (?:\S+ ){0,3}(?:reminder|alarm|timer) |^ (?:new )?reminder (?:for|at|in|to|on|tomorrow|every) `)
	howTo      = lazy.Pattern(`^ (?:how|where|why|write|draft) | (?:email|letter|template) $| reminder (?:email|letter|template|app)`)
	laterOrder = lazy.Pattern(orderOpens + `(?:\S+ ){0,4}?(?:` + repeatedly + `|` + atAnHour + `) (?:\S+ ){0,5}?(?:please |can you |could you )?` + reportTo + ` `)
	// After many words, "in 5 minutes" is rather how long the answer may be.
	orderLater = lazy.Pattern(orderOpens + reportTo + ` (?:(?:\S+ ){0,12}?(?:` + repeatedly + `|` + atClock + `)|(?:\S+ ){0,3}` + shortly + `)(?: ` + atClock + `)?(?: \d\d)?(?: am| pm)?(?: tomorrow| today| please)? (?:$|what|whether|if|the|a )`)
	// ofOneself marks an account of a habit, or a question about one.
	ofOneself = lazy.Pattern(` (?:i|we|he|she|they|people|who|how|why|should) (?:\S+ ){0,12}?(?:` + repeatedly + `|` + atAnHour + `|` + reportTo + `) `)
	someTime  = lazy.Pattern(` (?:` + repeatedly + `|` + atAnHour + `|` + weekdayName + `|tomorrow|tonight|today|later|(?:this|next) (?:morning|afternoon|evening|week\w*|month|year)|(?:in|on|at) (?:\S+ ){0,2}\d\w*|in (?:\S+ ){1,3}(?:day|week|month)s?) `)

	remind = anyOf(`
		recuérdame, recuérdanos, recordarme, avísame, recordatorio, lembre me, lembra me, me lembre, me lembra, me lembrar, lembrete, rappelle moi, rappelez moi, me rappeler, un rappel
		ricordami, ricordarmi, promemoria, erinnere mich, erinner mich, erinnern sie mich, erinnern, eine erinnerung, herinner me, herinner mij, påminn mig, minn meg, mind mig, muistuta
		przypomnij, připomeň, amintește mi, emlékeztess, θύμισέ μου, hatırlat*, напомни*, напоминай*, нагадай*, нагадуй*, ذكرني, یادم بنداز, תזכיר לי, תזכירי לי, याद दिला*, ingatkan, nhắc tôi, nhắc mình
		เตือน, 提醒我, リマインドして, 思い出させて, 知らせて, 알려줘, 알려 줘, 리마인드, 상기시켜`)
	later = anyOf(`
		mañana, esta noche, esta tarde, minutos, hora*, lunes, martes, miércoles, jueves, viernes, sábado, domingo, amanhã, hoje à, feira, demain, ce soir, heure*, minute*
		lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche, domani, stasera, minuti, lunedì, martedì, mercoledì, giovedì, venerdì, sabato, domenica, morgen, übermorgen, heute abend, uhr, stunde*
		montag, dienstag, mittwoch, donnerstag, freitag, samstag, sonntag, uur, imorgon, huomenna, jutro, zítra, mâine, holnap, αύριο, yarın, dakika*, завтра, послезавтра, через, вечером, غدا, بعد, فردا, מחר, בעוד
		कल, बजे, besok, menit, ngày mai, phút, พรุ่งนี้, นาที, 明天, 后天, 今晚, 分钟, 分鐘, 小时, 小時, 点, 點, 明日, 今夜, 分後, 時間後, 時に, 내일, 분 후, 분 뒤, 시에`)
	regularly = anyOf(`
		todos los, cada día, cada mañana, todos os, todo dia, toda manhã, tous les, chaque, ogni, tutti i, jeden, jede, täglich, werktags, elke, varje, hver, codziennie, každý, her gün, her sabah
		каждый, каждое, каждую, по будням, щодня, كل يوم, כל יום, हर दिन, रोज, setiap, mỗi, ทุกวัน, 每天, 每周, 每週, 每个, 毎日, 毎朝, 毎週, 平日, 매일, 매주, 평일`)
	tellMe = anyOf(`
		dime, dame, envíame, me diga, diga me, me envie, dis moi, donne moi, envoie moi, dimmi, mandami, sag mir, schick mir, gib mir, vertel me, powiedz mi, söyle
		скажи, расскажи, присылай, говори, сообщай, أخبرني, बताओ, beri tahu, 告诉我, 告訴我, 教えて, 알려`)

	reminders = anyOf(`
		reminder*, recordatorio*, lembrete*, rappel, rappels, promemoria, erinnerung*, herinnering*, påminnelse*, muistutu*, przypomnieni*, připomínk*, hatırlatıcı*, hatırlatma*
		напоминани*, нагадуванн*, تذكير*, التذكير*, תזכור*, התזכור*, रिमाइंडर, pengingat, lời nhắc, การเตือน, 提醒, リマインダー, 리마인더, 알림`)
	show = anyOf(`
		list, show, my, what, which, any, have, mis, qué, muestra*, meus, quais, mes, quels, miei, quali, meine, welche, zeig*, mijn, mina, moje, jakie, listele, мои, какие, покажи, список
		мої, ما, اعرض, שלי, मेरे, saya, tôi, 我的, 哪些, 列出, 查看, 一覧, 見せて, 教えて, 목록, 보여`)
	cancel = anyOf(`
		cancel*, delete, remove, stop, clear, drop, forget, scrap, turn off, never mind, borra*, elimina*, quita, apag*, annul*, supprime*, lösch*, entfern*, streich*, verwijder, ta bort, poista, usuń, anuluj, zruš, iptal, sil
		отмени*, удали*, скасуй, ألغ*, احذف, בטל, रद्द, batalkan, hapus, hủy, ยกเลิก, 取消, 删除, 刪除, キャンセル, 削除, 取り消, 취소, 삭제`)
	stopIt    = lazy.Pattern(` (?:stop reminding|(?:don t|dont|do not|no need to) remind|stop telling) (?:me|us) | (?:cancel|delete|stop|remove) (?:\S+ ){0,3}(?:alarm|timer|scheduled \w+) `)
	whatIsDue = lazy.Pattern(` what (?:is|s|do i have|have i got) (?:due|scheduled)(?: today| tomorrow| this week)? $`)

	timeZone = anyOf(`
		time zone, timezone, zona horaria, huso horario, fuso horário, fuseau horaire, fuso orario, zeitzone, tijdzone, tidszon*, aikavyöhy*, strefa czasowa, strefę czasową, časové pásmo, saat dilim*
		часовой пояс, часовом поясе, часовий пояс, المنطقة الزمنية, منطقتي الزمنية, אזור הזמן, समय क्षेत्र, zona waktu, múi giờ, เขตเวลา, 时区, 時區, タイムゾーン, 시간대`)
	choose = anyOf(`
		set, use, change, switch, update, forget, reset, cambia*, usa, mude, muda, change*, imposta, stell*, ändere, установи*, поменяй, смени, 设置, 设为, 改, 設定, 変更, 설정, 변경`)
	onLocalTime = lazy.Pattern(`^ (?:\S+ ){0,2}(?:i m|i am|we re|we are) (?:now )?(?:on|in) (?:(?:\S+ ){1,2}time|(?:utc|gmt|[ecmp][sd]t|ces?t|jst|ist|bst)(?: \d+){0,2})(?: now)? $`)
	whereabouts = lazy.Pattern(` (?:i m|i am|i live) (?:now |actually )?in \S`)
)

// flat is the whole message as one clause, since a comma often follows the time, and a colon is in it.
func (m Message) flat() string {
	return " " + strings.Join(strings.Fields(strings.Join(m.clauses, "")), " ") + " "
}

// When matches a message that may name a time to come.
func (m Message) When() bool {
	return someTime().MatchString(m.flat()) || m.has(later) || m.has(regularly) || strings.ContainsFunc(m.text, unicode.IsDigit)
}

// Remind matches a request for a reminder, and not "remind me what I said".
func (m Message) Remind() bool {
	flat := m.flat()
	if stopIt().MatchString(flat) || howTo().MatchString(flat) {
		return false
	}
	if found := remindMe().FindStringSubmatch(flat); found != nil {
		asked := !ofThePast().MatchString(found[1]) && !slices.ContainsFunc(m.clauses, toldOf().MatchString)
		return asked && (strings.HasPrefix(found[1], "to ") || someTime().MatchString(flat))
	}
	if pingMe().MatchString(flat) && someTime().MatchString(flat) && !ofOneself().MatchString(flat) {
		return true
	}
	return setOne().MatchString(flat) || m.has(remind) && (m.has(later) || m.has(regularly) || clockTime().MatchString(m.text)) && !m.CancelReminder()
}

var clockTime = lazy.Pattern(`\d[:h]\d\d|\b(?:las|às|à|alle|um|om|kl) \d|в \d`)

// Schedule matches a request to do something, or to answer something, at a later time.
func (m Message) Schedule() bool {
	flat := m.flat()
	if found := remindMe().FindStringSubmatch(flat); found != nil { // "Every morning, remind me what is due."
		return recurs().MatchString(flat) && asksThen().MatchString(found[1]) && !m.CancelReminder()
	}
	return (laterOrder().MatchString(flat) || orderLater().MatchString(flat)) && !ofOneself().MatchString(beforeTheOrder(flat)) && !m.Remind() ||
		m.has(tellMe) && (m.has(regularly) || m.has(later)) && (clockTime().MatchString(m.text) || hourMark().MatchString(m.text))
}

var (
	recurs   = lazy.Pattern(` ` + repeatedly + ` `)
	asksThen = lazy.Pattern(`^(?:` + repeatedly + ` )?(?:at \S+ )?(?:\d\d |[ap]m )*(?:of )?(?:what|which|who) `)
	hourMark = lazy.Pattern(`\d ?(?:[点點時시h]|Uhr)`)
)

// beforeTheOrder keeps what may make an order an account: all up to its verb, or all of it if that comes first.
func beforeTheOrder(flat string) string {
	if at := laterOrder().FindStringIndex(flat); at != nil {
		return flat[:at[1]]
	}
	return flat
}

// ListReminders matches a question about the speaker's reminders.
func (m Message) ListReminders() bool {
	asked := m.has(reminders) && (m.has(show) || m.Words() == 1) && !howTo().MatchString(m.flat()) || slices.ContainsFunc(m.clauses, whatIsDue().MatchString)
	return asked && !m.Remind() && !m.Schedule() && !m.CancelReminder()
}

// CancelReminder matches a request to take a reminder back.
func (m Message) CancelReminder() bool {
	flat := m.flat()
	return (stopIt().MatchString(flat) || m.has(reminders) && m.Cancel() && !setOne().MatchString(flat) && !remindMe().MatchString(flat)) && !howTo().MatchString(flat)
}

// Cancel is loose, since it is only asked of the answer to a word about reminders.
func (m Message) Cancel() bool { return m.has(cancel) }

var (
	change = anyOf(`make that, make it, move, change, push, postpone, delay, reschedule, instead, actually, i meant, rather, earlier, later, cambia*, mejor, verschieb*, lieber, décale*, plutôt, перенеси, 改, 変更, 변경`)
	snooze = anyOf(`snooze, again in, again at, again tomorrow`)
)

// Change matches a wish for another time or text. It is as loose as [Message.Cancel].
func (m Message) Change() bool { return m.has(change) }

// Snooze matches a wish to be reminded once more.
func (m Message) Snooze() bool { return m.has(snooze) }

// Reminders matches any mention of one.
func (m Message) Reminders() bool { return m.has(reminders) }

// TimeZone matches any mention of one.
func (m Message) TimeZone() bool { return m.has(timeZone) }

// OwnZone matches a message that tells the speaker's time zone.
func (m Message) OwnZone() bool {
	return m.TimeZone() && !howTo().MatchString(m.flat()) && (m.has(choose) || !m.IsQuestion() && (m.has(mine) || m.Words() <= maxBareWords)) ||
		slices.ContainsFunc(m.clauses, onLocalTime().MatchString) && !m.IsQuestion()
}

// Whereabouts matches "I am in Tokyo", which is plain talk unless a time has just been told.
func (m Message) Whereabouts() bool { return whereabouts().MatchString(m.flat()) }

var everything = anyOf(`
	all, every, everything, both, todos, todas, tous, toutes, tutti, alle, alla, kaikki, wszystkie, všechny, tüm, hepsini, все, всі, كل, جميع, כל, सभी, semua, tất cả, ทั้งหมด, 所有, 全部, すべて, 全て, 모든, 모두`)

// All matches a word for all of something.
func (m Message) All() bool { return m.has(everything) }
