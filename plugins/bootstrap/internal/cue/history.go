package cue

var talk = anyOf(`
	talk*, discuss*, spoke, speak, said, say, told, tell, ask*, mention*, chat*, conversation*, wrote, write
	habla*, dije, dijiste, convers*, fala*, disse, parl*, dit, discut*, detto, gesprochen, besprochen, gesagt, geredet, gezegd, rozmawia*, konuş*
	говори*, обсужда*, сказа*, تحدث*, قلت, बात, 聊, 说, 說, 讨论, 話, 言, 얘기, 이야기, 말했`)

// PastTalk matches a question about what was said at some time. Recall goes by a message's
// words, and so cannot answer it.
func (m Message) PastTalk() bool { return m.IsQuestion() && m.has(talk) && m.has(past) }

var past = anyOf(`
	yesterday, ago, last time, last night, last week, last month, last year, this morning, monday, tuesday, wednesday, thursday, friday, saturday, sunday
	january, february, in march, april, in may, june, july, august, september, october, november, december
	ayer, semana pasada, última vez, ontem, semana passada, hier, semaine dernière, dernière fois, ieri, settimana scorsa, gestern, letzte woche, letztes mal
	gisteren, vorige week, wczoraj, dün, geçen hafta, вчера, прошлой неделе, прошлый раз, أمس, कल, 昨天, 上周, 上次, 昨日, 先週, 前回, 어제, 지난주, 지난번`)
