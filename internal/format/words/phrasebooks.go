package words

// phrasebook is how people make small talk, and follow up, in one language.
// A hyphen joins the words of a phrase. It may be typed without its accents.
type phrasebook struct {
	code string
	// greetings are small talk even with a question mark, and pleasantries without one.
	greetings, pleasantries string
	assents                 string
	// fillers may stand in small talk, as stop words may, and are not enough to make it.
	fillers string
	// doubts ask or object, so a message with one is no small talk.
	doubts string
	// A follow-up begins with an opener, or has a pointer to something outside it.
	openers, pointers string
	// subjects only look as if they pointed, or said nothing.
	subjects string
}

// inversions ask when they open a clause of English.
const inversions = " am is are was were has "

var phrasebooks = [...]phrasebook{
	{
		code: "en",
		greetings: `hi hii hello hey heyy hiya howdy yo greetings gm good-morning good-afternoon good-evening good-day sup wassup whats-up what's-up what's-new
			how-are-you how-are-you-doing how-are-u how-r-u how-you-doing how-are-things how's-things how's-it-going hows-it-going how-is-it-going how's-life
			how's-everything how-have-you-been how've-you-been how-do-you-do how's-your-day how-is-your-day how-was-your-day how's-your-day-going
			and-you and-yourself how-about-you what-about-you you-there are-you-there are-you-still-there anyone-there anybody-there`,
		pleasantries: `thanks thank-you thank-u thankyou thx thanx thnx ty tysm cheers many-thanks thanks-again thank-you-again appreciate appreciated
			ok okay okey kk k alright all-right cool great nice good fine perfect awesome excellent amazing wonderful brilliant fantastic lovely super neat sweet
			wow whoa oh ah aha hmm hm phew yay oops lol lmao rofl xd haha hahaha hahahaha hehe interesting understood noted gotcha got-it i-see makes-sense
			fair-enough good-to-know will-do that-did-it did-the-trick well-done works worked helps helped helpful agreed indeed true
			no-thanks no-thank-you no-problem no-worries np not-bad never-mind nevermind nvm nothing-else that's-all that-is-all that's-it welcome sorry my-bad
			bye goodbye goodnight good-night gn morning see-you see-ya cya talk-soon talk-later talk-to-you ttyl take-care farewell congrats congratulations
			long-time-no-see no-more-questions gotta-go have-to-go you-rock you're-the-best love-it what-i-needed what-i-wanted what-i-was-looking-for
			love-you see-you-again i'll-try i-will-try big-help`,
		assents: `yes yeah yep yup sure of-course absolutely definitely please-do go-ahead right exactly`,
		fillers: `please really lot lots bunch million ton today tonight tomorrow now later soon day evening night weekend one there everyone everybody
			guys folks friend buddy mate man dude sir bot help answer reply info information tip tips advice explanation explaining helping everything
			sounds looks seems clear useful quick job stuff idea well pretty quite totally perfectly needed wanted fixed solved sorted working
			meet hear see glad happy hope luck anyway u d p`,
		doubts: `what whats when where which who whom whose why how how-long how-many how-come not no cannot cant dont doesnt didnt isnt but if or more again
			after before do does did can could should would will-it will-you have-i have-you has-it`,
		openers: `and but or also plus then what-about how-about what-if what-else same even except only actually`,
		pointers: `it its that thats this these those they them their he him his she her which-one the-one ones another the-other the-others the-first-one the-second
			the-third the-last-one the-latter the-former else instead the-same tell-me-more more-details an-example any-examples for-example elaborate`,
		subjects: `who-am-i who-are-you what-are-you what-can-you-do what-do-i-do about-me about-yourself time-is-it day-is-it is-it-possible it-take-to it-takes-to it-cost-to
			this-morning this-afternoon this-evening this-week this-weekend this-month this-year these-days`,
	},
	{
		code:      "es",
		greetings: `hola buenas buenos-días buenas-tardes buenas-noches qué-tal cómo-estás cómo-está cómo-va cómo-te-va qué-tal-estás y-tú y-usted`,
		pleasantries: `gracias muchas-gracias mil-gracias no-gracias de-nada vale de-acuerdo perfecto genial estupendo excelente entendido entiendo bien bueno listo
			funciona funcionó adiós chao hasta-luego hasta-mañana hasta-pronto nos-vemos jaja jajaja eso-es-todo`,
		assents: `sí claro dale`, fillers: `por-favor muchísimas mucho todo todos hoy ahora ayuda amigo amable funcionado`,
		doubts:  `qué cómo cuál cuáles cuándo cuánto cuántos dónde quién por-qué no pero más`,
		openers: `y pero o entonces también qué-hay-de`, pointers: `eso esto ese esa esos esas ello ella ellos ellas`,
	},
	{
		code:      "fr",
		greetings: `bonjour bonsoir salut coucou ça-va comment-ça-va comment-vas-tu comment-allez-vous tu-vas-bien quoi-de-neuf et-toi et-vous`,
		pleasantries: `merci non-merci de-rien d'accord parfait génial très-bien compris entendu ça-marche ça-fonctionne au-revoir à-bientôt à-demain à-plus
			bonne-journée bonne-soirée bonne-nuit pas-de-souci c'est-bon c'est-tout mdr`,
		assents: `oui ouais bien-sûr volontiers`, fillers: `s'il-te-plaît s'il-vous-plaît beaucoup bien tout tous aide marché fonctionné maintenant aujourd'hui mille-fois`,
		doubts:  `que quoi qui quel quelle quels quelles quand où comment combien pourquoi est-ce pas non mais`,
		openers: `et mais ou alors sinon aussi`, pointers: `ça cela ceci celui celle ceux ils elle elles`,
	},
	{
		code: "de",
		greetings: `hallo moin servus grüß-gott grüezi guten-morgen guten-tag guten-abend wie-geht's wie-gehts wie-geht-es-dir wie-geht-es-ihnen wie-geht's-dir
			und-dir und-ihnen`,
		pleasantries: `danke dankeschön vielen-dank besten-dank nein-danke alles-klar in-ordnung verstanden prima perfekt klasse sehr-gut passt geklappt klappt
			funktioniert tschüss tschüs auf-wiedersehen bis-bald bis-später bis-morgen gute-nacht schönen-tag kein-problem`,
		assents: `ja gerne gern genau klar`, fillers: `bitte gut schön toll alles jetzt heute hilfe geholfen hilft zusammen nochmal ihnen`,
		doubts:  `was wer wie wo wann warum wieso welche welcher welches nicht kein keine nein aber ist-das ist-es`,
		openers: `und aber oder auch dann was-ist-mit`, pointers: `er ihn ihm dies davon dafür damit dazu darüber dabei das-hat das-ist das-geht ist-das geht-das kostet-das ich-das man-das ich-es`,
	},
	{
		code:      "pt",
		greetings: `olá oi bom-dia boa-tarde boa-noite tudo-bem tudo-bom como-vai como-você-está como-estás e-você e-aí`,
		pleasantries: `obrigado obrigada valeu não-obrigado não-obrigada de-nada ótimo perfeito beleza entendi funcionou deu-certo muito-bem tchau adeus
			até-logo até-mais até-amanhã`,
		assents: `sim claro`, fillers: `por-favor tudo bem bom legal hoje agora ajuda funciona`,
		doubts:  `que qual quais quando quanto quantos onde quem como porque não mas`,
		openers: `e mas ou então também`, pointers: `isso isto esse essa disso nisso ele ela eles elas dele dela`,
	},
	{
		code:      "it",
		greetings: `ciao salve buongiorno buonasera come-stai come-sta come-va tutto-bene e-tu`,
		pleasantries: `grazie no-grazie prego va-bene d'accordo perfetto ottimo benissimo capito funziona funzionato arrivederci a-presto a-domani buonanotte
			buona-giornata`,
		assents: `sì certo`, fillers: `per-favore mille tante tutto tutti bene oggi ora adesso aiuto`,
		doubts:  `che cosa chi come dove quando quanto quanti qual quale quali perché non ma`,
		openers: `e ed ma oppure allora anche invece`, pointers: `questo quello quella ciò esso lui loro`,
	},
	{
		code:         "nl",
		greetings:    `hoi goedemorgen goedemiddag goedenavond hoe-gaat-het hoe-gaat-het-met-je alles-goed`,
		pleasantries: `bedankt dank-je dank-u dankjewel dankuwel nee-bedankt oké prima begrepen duidelijk werkt gelukt doei tot-ziens tot-later fijne-dag`,
		assents:      `ja graag`, fillers: `alsjeblieft heel erg hartelijk goed mooi top nu vandaag hulp`,
		doubts:  `wat wie waar wanneer waarom hoe hoeveel welk welke niet geen nee maar`,
		openers: `en maar of ook`, pointers: `dat dit hij hem ze daar daarvan ervan daarmee`,
	},
	{
		code:         "sv",
		greetings:    `hej hejsan tjena god-morgon god-kväll hur-mår-du hur-är-läget`,
		pleasantries: `tack nej-tack okej toppen perfekt jättebra funkar funkade fungerar fungerade hej-då hejdå vi-ses god-natt`,
		assents:      `ja gärna`, fillers: `bra tusen hjälpen nu idag`,
		doubts: `vad vem när hur varför vilken vilket vilka inte nej men`, openers: `och men eller`, pointers: `den detta dem han hon`,
	},
	{
		code:         "da",
		greetings:    `hej godmorgen goddag godaften hvordan-går-det hvordan-har-du-det`,
		pleasantries: `tak nej-tak perfekt fint virker virkede farvel vi-ses godnat`,
		assents:      `ja gerne`, fillers: `mange tusind godt hjælpen nu`,
		doubts: `hvad hvem hvor hvornår hvordan hvorfor hvilken ikke nej men`, openers: `og men eller hvad-med`, pointers: `den dette dem han hun`,
	},
	{
		code:         "no",
		greetings:    `hei heisann god-morgen god-kveld hvordan-går-det hvordan-har-du-det`,
		pleasantries: `takk nei-takk flott supert perfekt funker funket virker virket ha-det vi-ses god-natt`,
		assents:      `ja gjerne`, fillers: `tusen bra hjelpen nå`,
		doubts: `hva hvem hvor når hvordan hvorfor hvilken ikke nei men`, openers: `og men eller hva-med`, pointers: `den dette dem han hun`,
	},
	{
		code:         "fi",
		greetings:    `hei moikka terve huomenta hyvää-huomenta hyvää-päivää hyvää-iltaa mitä-kuuluu`,
		pleasantries: `kiitos kiitti ei-kiitos selvä okei hienoa mahtavaa toimii toimi näkemiin heippa hyvää-yötä`,
		assents:      `kyllä joo`, fillers: `paljon hyvä avusta nyt`,
		doubts: `mikä mitä missä mistä milloin miksi miten kuinka kuka onko ei mutta`, openers: `ja mutta entä entäs tai`, pointers: `se sen sitä siitä ne hän`,
	},
	{
		code:         "hu",
		greetings:    `szia sziasztok helló jó-reggelt jó-napot jó-estét hogy-vagy`,
		pleasantries: `köszönöm köszi kösz rendben oké szuper értem működik viszlát jó-éjt`,
		assents:      `igen persze`, fillers: `szépen jó most segítséget`,
		doubts: `mi mit ki hol mikor miért hogyan mennyi melyik nem de`, openers: `és de vagy akkor`, pointers: `ez ezt azt ő ők`,
	},
	{
		code:         "ro",
		greetings:    `salut bună bună-ziua bună-dimineața bună-seara ce-faci ce-mai-faci`,
		pleasantries: `mulțumesc mersi în-regulă am-înțeles merge funcționează la-revedere noapte-bună`,
		assents:      `da sigur`, fillers: `mult frumos bine acum ajutor`,
		doubts: `ce cine unde când cum cât care nu dar`, openers: `și dar iar sau`, pointers: `asta acesta aceasta el ea ei`,
	},
	{
		code:         "tr",
		greetings:    `merhaba selam günaydın iyi-günler iyi-akşamlar nasılsın nasılsınız naber`,
		pleasantries: `teşekkürler teşekkür-ederim sağol sağ-ol tamam harika süper anladım çalıştı çalışıyor işe-yaradı görüşürüz hoşça-kal iyi-geceler`,
		assents:      `evet tabii olur`, fillers: `lütfen iyi güzel şimdi oldu`,
		doubts: `ne neden nedir niye nasıl nerede kim hangi kaç mi mu değil yok ama`, openers: `ve ama peki ya veya`, pointers: `bunu bunun onu onun ona onlar`,
	},
	{
		code:         "pl",
		greetings:    `cześć hej witam siema dzień-dobry dobry-wieczór jak-się-masz co-słychać`,
		pleasantries: `dziękuję dzięki nie-dziękuję dobrze dobra świetnie rozumiem działa zadziałało do-widzenia do-zobaczenia na-razie dobranoc`,
		assents:      `tak jasne`, fillers: `proszę wielkie pomoc teraz wszystko`,
		doubts: `co kto gdzie kiedy dlaczego jak jaki jaka jakie ile czy nie ale`, openers: `a i ale lub`, pointers: `tego tym on ona oni go`,
	},
	{
		code:         "cs",
		greetings:    `ahoj čau dobrý-den dobré-ráno dobrý-večer jak-se-máš jak-se-máte`,
		pleasantries: `děkuji děkuju díky dobře výborně skvělé rozumím funguje na-shledanou dobrou-noc`,
		assents:      `jasně`, fillers: `prosím ano moc mockrát pomoc teď`,
		doubts: `co kdo kde kdy proč jak jaký jaká jaké kolik ne není ale`, openers: `a ale nebo`, pointers: `toho tom on ona oni ho`,
	},
	{
		code:         "id",
		greetings:    `halo hai selamat-pagi selamat-siang selamat-sore selamat-malam apa-kabar`,
		pleasantries: `terima-kasih makasih sama-sama oke baik baiklah bagus mantap mengerti berhasil sampai-jumpa`,
		assents:      `iya boleh`, fillers: `ya banyak bantuannya sekarang`,
		doubts: `apa apakah siapa mana dimana kapan kenapa mengapa bagaimana berapa tidak belum tapi`, openers: `dan tapi kalau lalu terus bagaimana-dengan`, pointers: `itu dia mereka`,
	},
	{
		code:         "vi",
		greetings:    `xin-chào chào chào-buổi-sáng bạn-khỏe-không bạn-có-khỏe-không`,
		pleasantries: `cảm-ơn cám-ơn được-rồi tuyệt-vời hiểu-rồi tốt-quá tạm-biệt hẹn-gặp-lại`,
		assents:      `vâng`, fillers: `nhiều nhé nha ạ anh chị em tốt`,
		doubts: `gì ai đâu nào sao bao không nhưng`, openers: `còn và nhưng thế-còn vậy`, pointers: `nó đó họ`,
	},
	{
		code:         "tl",
		greetings:    `kumusta kamusta magandang-umaga magandang-hapon magandang-gabi kumusta-ka`,
		pleasantries: `salamat maraming-salamat sige ayos gumana paalam`,
		assents:      `oo opo`,
		doubts:       `ano sino saan nasaan kailan bakit paano ba hindi pero`, openers: `at pero paano-naman`, pointers: `ito iyan iyon siya sila`,
	},
	{
		code:      "ru",
		greetings: `привет здравствуй здравствуйте доброе-утро добрый-день добрый-вечер как-дела как-ты как-у-тебя-дела как-поживаешь а-ты а-у-тебя`,
		pleasantries: `спасибо спс благодарю нет-спасибо не-за-что ок окей хорошо ладно отлично супер круто понятно ясно понял поняла работает заработало сработало
			помогло получилось пока до-свидания до-завтра спокойной-ночи хаха ахаха`,
		assents: `да ага конечно давай`, fillers: `пожалуйста большое огромное всем помощь теперь сегодня`,
		doubts:  `что кто где куда когда почему зачем как какой какая какие какое сколько ли не нет но`,
		openers: `а и но или тогда`, pointers: `это этого этом этим он она оно они его её их него неё них там подробнее`,
	},
	{
		code:         "uk",
		greetings:    `привіт вітаю добрий-день доброго-дня доброго-ранку добрий-вечір як-справи як-ти`,
		pleasantries: `дякую ні-дякую добре гаразд чудово зрозуміло працює спрацювало бувай до-побачення на-добраніч`,
		assents:      `так звісно`, fillers: `будь-ласка щиро допомогу тепер`,
		doubts: `що хто де куди коли чому як який яка які скільки чи не ні але`, openers: `а і але або`, pointers: `це цього він вона воно вони його її їх`,
	},
	{
		code:         "bg",
		greetings:    `здравей здравейте здрасти добро-утро добър-ден добър-вечер как-си как-сте`,
		pleasantries: `благодаря мерси добре чудесно разбрах работи довиждане чао лека-нощ`,
		assents:      `да`, fillers: `моля помощта сега`,
		doubts: `какво кой къде кога защо как колко ли не но`, openers: `а и но или ами`, pointers: `това той тя те`,
	},
	{
		code:         "el",
		greetings:    `γεια καλημέρα καλησπέρα τι-κάνεις τι-κάνετε πώς-είσαι`,
		pleasantries: `ευχαριστώ εντάξει τέλεια ωραία κατάλαβα δουλεύει δούλεψε αντίο καληνύχτα`,
		assents:      `ναι βέβαια`, fillers: `παρακαλώ πάρα καλά τώρα βοήθεια`,
		doubts: `τι ποιος ποια ποιο πού πότε γιατί πώς πόσο δεν όχι αλλά`, openers: `και αλλά`, pointers: `αυτό αυτά αυτός`,
	},
	{
		code:         "ar",
		greetings:    `مرحبا أهلا أهلا-وسهلا السلام-عليكم صباح-الخير مساء-الخير كيف-حالك كيف-الحال كيفك`,
		pleasantries: `شكرا لا-شكرا عفوا حسنا تمام ممتاز رائع جيد فهمت نجح مع-السلامة إلى-اللقاء وداعا`,
		assents:      `نعم أكيد`, fillers: `من-فضلك جزيلا جدا الآن اليوم المساعدة يعمل`,
		doubts: `ما ماذا متى أين كيف كم لماذا هل لا لم لكن`, openers: `و لكن أو وماذا ماذا-عن وهل وكيف وكم`, pointers: `ذلك تلك هذا هذه`,
	},
	{
		code:         "fa",
		greetings:    `سلام درود صبح-بخیر چطوری خوبی حالت-چطوره حال-شما-چطور-است`,
		pleasantries: `ممنون ممنونم مرسی متشکرم تشکر باشه عالی فهمیدم درست-شد خداحافظ شب-بخیر`,
		assents:      `بله آره`, fillers: `لطفا خیلی خوب`,
		doubts: `چه چی چرا چطور کجا کی چند آیا نه نیست اما`, openers: `و اما ولی پس`, pointers: `آن اون او`,
	},
	{
		code:         "ur",
		greetings:    `السلام-علیکم ہیلو آپ-کیسے-ہیں کیا-حال-ہے`,
		pleasantries: `شکریہ ٹھیک-ہے اچھا زبردست خدا-حافظ اللہ-حافظ`,
		assents:      `ہاں جی`, fillers: `بہت`,
		doubts: `کیا کون کہاں کب کیوں کیسے نہیں لیکن`, openers: `اور لیکن`, pointers: `یہ وہ اس`,
	},
	{
		code:         "he",
		greetings:    `שלום היי בוקר-טוב ערב-טוב מה-שלומך מה-נשמע מה-קורה`,
		pleasantries: `תודה לא-תודה בסדר אוקיי סבבה מעולה מצוין הבנתי זה-עובד זה-עבד להתראות ביי לילה-טוב`,
		assents:      `כן בטח`, fillers: `בבקשה רבה טוב עכשיו העזרה`,
		doubts: `מה מי איפה מתי למה איך כמה איזה האם לא אבל`, openers: `אבל או ומה ואם ואיך מה-לגבי`, pointers: `זה זאת הוא היא הם אותו`,
	},
	{
		code:         "hi",
		greetings:    `नमस्ते नमस्कार हेलो सुप्रभात कैसे-हो कैसे-हैं आप-कैसे-हैं क्या-हाल-है namaste`,
		pleasantries: `धन्यवाद शुक्रिया ठीक अच्छा बढ़िया समझ-गया समझ-गई हो-गया अलविदा शुभ-रात्रि shukriya dhanyavad theek-hai`,
		assents:      `हाँ हां जी`, fillers: `कृपया बहुत मदद अब`,
		doubts: `क्या कौन कहाँ कहां कब क्यों कैसे कितना कितने नहीं लेकिन`, openers: `और लेकिन या तो`, pointers: `यह वह वो इसका उसका इसे उसे इसकी उसकी`,
	},
	{
		code:         "bn",
		greetings:    `হ্যালো নমস্কার সুপ্রভাত কেমন-আছেন কেমন-আছো`,
		pleasantries: `ধন্যবাদ ঠিক-আছে আচ্ছা দারুণ বুঝেছি বিদায়`,
		assents:      `হ্যাঁ`, fillers: `অনেক আপনাকে`,
		doubts: `কি কী কে কোথায় কখন কেন কিভাবে কত না কিন্তু`, openers: `আর এবং কিন্তু`, pointers: `এটা এটি সেটা সে`,
	},
	{
		code:         "ta",
		greetings:    `வணக்கம் எப்படி-இருக்கிறீர்கள் எப்படி-இருக்கீங்க`,
		pleasantries: `நன்றி சரி அருமை புரிந்தது`,
		assents:      `ஆம் ஆமாம்`, fillers: `மிக்க ரொம்ப`,
		doubts: `என்ன யார் எங்கே எப்போது ஏன் எப்படி இல்லை ஆனால்`, openers: `ஆனால் மற்றும்`, pointers: `அது இது அவர்`,
	},
	{
		code:      "ko",
		greetings: `안녕 안녕하세요 안녕하십니까 좋은-아침 좋은-아침이에요 잘-지내 잘-지내요 잘-지내세요 잘-지냈어 잘-지냈어요 반가워요 반갑습니다`,
		pleasantries: `감사합니다 감사해요 고마워 고마워요 고맙습니다 알겠어 알겠어요 알겠습니다 알았어 좋아 좋아요 좋네요 괜찮아요 됐어요 되네요 돼요 해결됐어요 오케이
			안녕히-계세요 안녕히-가세요 잘-가 잘-자 수고하세요 ㅋ ㅋㅋ ㅎ ㅎㅎ`,
		assents: `네 예 응 그래`, fillers: `정말 너무 잘 이제 오늘 도와줘서 도와주셔서`,
		doubts:  `뭐 뭐예요 뭐야 뭔가요 무엇 무슨 누구 누가 어디 어디야 어디에 어디예요 언제 왜 왜요 어떻게 얼마 얼마예요 몇 안 못 하지만`,
		openers: `그럼 그러면 그리고 그런데 근데 하지만`, pointers: `그 그거 그건 그게 그것 그것은 그걸 이거 이건 거기`,
	},
	{
		code:      "zh",
		greetings: `你好 您好 你们好 大家好 嗨 哈喽 早 早安 早上好 下午好 晚上好 你好吗 你好嗎 最近怎么样 最近怎麼樣 在吗 在嗎 你呢`,
		pleasantries: `谢谢 謝謝 多谢 多謝 感谢 感謝 谢了 不客气 不客氣 不用了 没问题 沒問題 没事 好 好的 太好了 不错 不錯 棒 明白 知道了 懂了 收到 可以了 行了 成功了 解决了 解決了 问题解决了 問題解決了
			有用 再见 再見 拜拜 晚安 哈 嗯 哦 辛苦了`,
		assents: `是的 对 對 当然 當然`, fillers: `非常 太 真 啦 帮助 幫助 帮忙 今天 现在 現在`,
		doubts:  `什么 什麼 怎么 怎麼 怎么样 怎麼樣 为什么 為什麼 如何 哪 哪里 哪裡 谁 誰 多少 吗 嗎 呢 不 没 沒 但是`,
		openers: `那 那么 那麼 还有 還有 但是 可是 然后 然後 另外 或者`, pointers: `它 他 她 这个 這個 那个 那個 这些 這些 那些 这样 這樣`,
	},
	{
		code:      "ja",
		greetings: `こんにちは こんばんは おはよう おはようございます やあ もしもし はじめまして 元気 お元気ですか 元気ですか 調子はどう`,
		pleasantries: `ありがとう ありがと 有難う どうも 感謝 サンキュー 了解 承知 わかりました 分かりました わかった 分かった なるほど いいね いいですね よかった すごい 完璧 オッケー
			助かりました 助かった できました 動きました うまくいきました 解決 大丈夫 さようなら またね じゃあね バイバイ おやすみ おやすみなさい お疲れ様 おつかれさま よろしく 笑`,
		assents: `はい うん ええ お願いします`, fillers: `ございます ございました いたします 本当に とても 今日 ね よ さん で も`,
		doubts:  `何 なに なん 誰 だれ どこ いつ なぜ どう どうして どうやって どれ どの いくら か ですか ますか ましたか ない ません でも けど`,
		openers: `じゃあ では それで それから そして でも あと また なら`, pointers: `それ その あれ あの これ そこ 彼 彼女`,
	},
	{
		code:         "th",
		greetings:    `สวัสดี หวัดดี สบายดีไหม สบายดีมั้ย เป็นไงบ้าง`,
		pleasantries: `ขอบคุณ ขอบใจ โอเค ตกลง เยี่ยม ดีมาก เข้าใจแล้ว ได้แล้ว ใช้ได้แล้ว ไม่เป็นไร ลาก่อน บาย ราตรีสวัสดิ์`,
		assents:      `ใช่`, fillers: `มาก เลย ครับ ค่ะ คะ นะ จ้า`,
		doubts: `อะไร ใคร ไหน ไหม มั้ย ทำไม อย่างไร ยังไง เมื่อไร เมื่อไหร่ เท่าไร เท่าไหร่ ไม่ แต่`, openers: `แล้ว และ แต่ หรือ`, pointers: `มัน นั้น อันนี้ เขา`,
	},
}
