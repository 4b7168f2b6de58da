package cue

var (
	present = anyOf(`
		what time, the time, what day, which day, the date, what date, what year, which year, what month, how old, days until, how long until, ago
		today, tonight, tomorrow, yesterday, this week, this month, this year, next week, next month, next year, last week, last month, last year, weekend, remind*
		monday, tuesday, wednesday, thursday, friday, saturday, sunday
		qué hora es, qué día, fecha, qué año, hoy, mañana, ayer, que horas, que dia, hoje, amanhã, ontem
		quelle heure, quel jour, quelle date, aujourd hui, demain, hier soir, che ore, che giorno, oggi, domani, ieri
		wie spät, uhrzeit, datum, welcher tag, heute, morgen, gestern, hoe laat, vandaag, idag, godzina, dzisiaj, jutro, wczoraj, saat kaç, bugün, yarın
		который час, сколько времени, какое число, сегодня, завтра, вчера, сьогодні, الساعة, اليوم, غدا, היום, आज, hari ini, besok, hôm nay, วันนี้
		几点, 幾點, 几号, 今天, 明天, 昨天, 何時, 何日, 何曜日, 今日, 明日, 昨日, 몇 시, 오늘, 내일, 어제`)
	ownName = anyOf(`
		my name, who am i, who i am, call me, know me, mi nombre, me llamo, quién soy, meu nome, mon nom, m appelle, mio nome, mi chiamo
		mein name, heiße ich, wer bin ich, mijn naam, меня зовут, моё имя, اسمي, मेरा नाम, 我的名字, 我叫, 私の名前, 내 이름, 제 이름`)
)

// Time matches a message whose answer may depend on the date or the hour.
func (m Message) Time() bool { return m.has(present) }

// OwnName matches a question about who the speaker is.
func (m Message) OwnName() bool { return m.has(ownName) && m.IsQuestion() }
