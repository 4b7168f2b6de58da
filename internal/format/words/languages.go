package words

import (
	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	englishstem "github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	tamilstem "github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
)

// language is what is known of one. A model wrote the lists of this package.
type language struct {
	// code tags its terms.
	code   string
	script script
	// letters suggest it. An apostrophe stands for elision.
	letters string
	// dropsAccents is set if its listed words are often typed without accents, and then mean nothing else.
	dropsAccents bool
	stops        string

	// It has at most one way to stem. The endings are folded and have no accents.
	snowball func(*snowballstem.Env) bool
	stems    func(word string) []string
	endings  string
}

// Indexes of languages.
const unknown, english = 0, 1

// lookalikes are words and names of English that are stop words elsewhere.
const lookalikes = `ada ai al ale ali ana bare ben bin care cat ci co col com come comment con dan den dig die din dir door dove ed ella em era
	fi go ha ham han hat hem hen hun jest jo kim ma man mar men met meg mia mig min mine mint mit non nu one os par per plus pod pour pro
	sa sam sans sen sin sine son sue ta ten ton tot u um under van var via vid volt vs war ya yang yo`

// vagueWords may help to rank texts, and do not show that one bears on a query.
var vagueWords = []string{
	"anything", "get", "give", "go", "going", "good", "got", "great", "hello", "hey", "hi", "know", "let", "like", "many", "need", "nice", "now",
	"oh", "ok", "okay", "one", "say", "something", "sure", "tell", "thank", "thanks", "want", "well", "yeah", "yes",
}

var languages = [...]language{
	unknown: {script: other},
	english: {code: "en", script: latin, snowball: englishstem.Stem, stops: `
		a about after again all also am an and any are as at be because been before being both but by can cannot cant could
		did didnt do does doesnt doing dont each for from had has have having he her here hers herself him himself his how i if im in into
		is isnt it its itself ive just may me might more most much must my myself no nor not of off on only or other our ours out over
		please s shall she should so some such than that thats the their theirs them themselves then there these they this those
		through to too up us very was we were what whats when where which while who whom whose why will with would you your yours yourself`},
	{code: "es", script: latin, letters: "ñáéíóú", dropsAccents: true, snowball: spanish.Stem, stops: `
		a al algo allí aquí como cómo con cuál cuáles cuándo cuánto cuántos cuántas de del desde dónde e el él ella ellas ellos en entre era es esa esas
		ese eso esos está estaba estamos están estar estás este esto estos estoy fue fueron ha había han has hasta hay he hemos la las le les lo los
		más me mi mis muy ni no nos nosotros nuestra nuestro o para pero por porque puede puedes puedo qué quién se ser sí sin sobre son soy
		su sus también te tengo ti tiene tienes tú tus un una unas unos usted y ya yo`},
	{code: "fr", script: latin, letters: "àâçèéêëîïôùûœ'", dropsAccents: true, snowball: french.Stem, stops: `
		a à ai as au aussi aux avais avait avec avez avons c ça ce cela ces cet cette chez combien comme comment dans de des donc dont du elle elles en
		es est et étaient était êtes être eux il ils je la le les leur leurs lui ma mais me mes moi mon ne ni nos notre nous on ont ou où par pas peut
		peux plus pour pourquoi pouvez puis quand que quel quelle quelles quels qui quoi sa sans se ses si son sont suis sur t ta te tes toi ton
		très tu un une vos votre vous y`},
	{code: "de", script: latin, letters: "äöü", snowball: german.Stem, stops: `
		aber als am an auch auf aus bei beim bin bis bist da dann das dass dein deine dem den denn der des dich die diese diesem diesen dieser dieses dir
		doch du durch ein eine einem einen einer eines er es für gibt hab habe haben hast hat hatte hier ich ihm ihn ihnen ihr ihre im in ins ist
		kann kannst kein keine können man mein meine meinem meinen meiner mich mir mit muss nach nicht noch nur ob oder schon sehr sein seine sich sie sind so
		soll über um und uns unser unsere vom von vor wann war waren warum was welche welchem welchen welcher welches wenn wer werden wie wir wird wo wurde zu zum zur`},
	{code: "pt", script: latin, letters: "ãõáâàçéêíóôú", dropsAccents: true, snowball: portuguese.Stem, stops: `
		a à ao aos aqui as até com como da das de dela dele do dos e é ela elas ele eles em entre era essa esse esta está estão estava este estou eu foi
		foram há isso isto já lhe mais mas me meu meus minha minhas muito na não nas nem no nos nós nossa nosso num numa o onde os ou para pela pelo pode
		por porque posso pra quais qual quando quanto quantos que quem são se sem ser seu seus sobre sou sua suas também te tem tenho teu tu um uma você vocês`},
	{code: "it", script: latin, letters: "àèéìòù'", dropsAccents: true, snowball: italian.Stem, stops: `
		a abbiamo ad agli ai al alla alle anche c che chi ci come con cosa da dal dalla degli dei del della delle dello di dove e è ed era già gli ha hai hanno ho
		i il in io la le lei lo loro lui ma me mi mia mie miei mio molto ne nei nel nella noi non nostra nostro o per perché più posso può puoi qual quale quali
		quando quanti quanto quella quello questa questi questo qui se sei si siamo sono su sua sul sulla suo te ti tra tu tua tuo un una uno vi voi`},
	{code: "nl", script: latin, letters: "ëï", snowball: dutch.Stem, stops: `
		aan al als ben bent bij daar dan dat de deze die dit door dus een en er geen had heb hebben hebt heeft hem het hier hij hoe hoeveel hun ik in is je jij jouw
		jullie kan kun kunnen maar me met mij mijn moet naar niet nog of om ons onze ook op over te tot u uit uw van voor waar waarom wanneer waren was wat we
		wel welk welke werd wie wij wordt worden zal ze zich zij zijn zo zou`},
	{code: "sv", script: latin, letters: "åäö", snowball: swedish.Stem, stops: `
		är att av bara blev blir då där de dem den denna deras det detta dig din dina ditt du efter eller en ett för från ha hade han hans har här hennes hon honom hur
		i inte jag kan man med men mig min mina mitt mycket när ni och också om oss på så sig sin sina ska skulle som till under ur vad var vår vara varför vem vi vid vilka vilken vilket`},
	{code: "da", script: latin, letters: "æøå", snowball: danish.Stem, stops: `
		af at blev bliver da de dem den denne der deres det dette dig din dine dit du efter eller en er et for fra ham han hans har havde hende hendes her hun
		hvad hvem hvilke hvilken hvis hvor hvordan hvorfor hvornår i ikke jeg kan kun man med meget men mig min mine mit når noget og også om os på så sig sin skal som til ud var være ved vi vil vores`},
	{code: "no", script: latin, letters: "æøå", snowball: norwegian.Stem, stops: `
		å at av bare ble blir da de deg dem den denne der dere deres det dette din dine ditt du eller en er et etter for fra hadde ham han hans har henne hennes her hun
		hva hvem hvilke hvilken hvis hvor hvordan hvorfor i ikke jeg kan man med meg men min mine mitt mye når noe og også om oss på så seg sin skal som til ut var være ved vi vil`},
	{code: "fi", script: latin, letters: "äö", snowball: finnish.Stem, stops: `
		ei eivät en et että hän hänen he ja jo joka jos kanssa koska kuin kuinka kuka kun me meidän miksi mikä milloin minä minua minulla minulle minun missä mistä miten mitä
		mutta myös nämä ne niin ole olen olet oli olla ollut on onko ovat se sen siellä siitä sinä sinun sitä tai tämä tämän te tuo vai vain voi voiko voin`},
	{code: "hu", script: latin, letters: "áéíóöőúüű", snowball: hungarian.Stem, stops: `
		a aki akkor ami amit az azt csak de egy el én és ez ezt ha hány hogy hogyan hol is itt kell ki lehet lesz már még meg melyik mennyi mert mi miért mikor milyen mint mit
		nagyon nekem neki nem nincs ő ők ott pedig sem te úgy vagy vagyok van vannak volt`},
	{code: "ro", script: latin, letters: "ăâîșțşţ", dropsAccents: true, snowball: romanian.Stem, stops: `
		a acest această acesta ai al ale am ar are asta au ca că când care cât ce cel cine cu cum dacă dar de despre din după e ea ei el este eu fi foarte fost
		iar îl îmi în la le lor lui mă mai mea mei mele meu mi noi nu o pe pentru pot prin să sau se și şi sunt ta te tu un unde unei unui va voi`},
	{code: "tr", script: latin, letters: "çğıöşü", snowball: turkish.Stem, stops: `
		ama bana ben beni benim bir biz bizim bu bunu bunun çok da daha de değil diye en gibi hangi her için ile ise kaç kadar ki kim mı mi mu mü mısın misin
		nasıl ne neden nedir nerede nereye niye o ona onlar onu onun sana sen seni senin siz sizin şu şey var ve veya ya yok`},
	{code: "pl", script: latin, letters: "ąćęłńóśźż", stops: `
		a ale bardzo bo by być był była było były ci cię co czy dla dlaczego do gdzie go i ich ile ja jak jaka jaki jakie jego jej jest jestem jeszcze jeśli już kiedy kto
		która które który lub ma mam mi mnie mogę moja moje mojego mojej moim może można mój my na nie o od on ona one oni oraz po pod przez przy są się ta tak
		tam te tego tej ten też to tu twój ty tylko tym w we z za ze że`,
		endings: "a e i o u y ie em om ow ia iu ej ym im ach ami owi iem ego emu ych ich ymi imi iach iami iego ac ic yc am al ala ali alem alam il ila ili ilem ilam"},
	{code: "cs", script: latin, letters: "áčďéěíňřšťúůýž", stops: `
		a aby ale by byl byla bylo být co do ho i já jak jaká jaké jaký je jeho její jen ještě jsem jsi jsme jsou jste k kde kdo kdy když kolik která které který
		má mám mě mi mne moje mohu můj může my na ne nebo není o od on ona oni po pro proč před při s se si ta tak také tam ten tento to tu ty u už v ve vy z za ze že`,
		endings: "a e i o u y em ou um ym im ho mu am ami emi ach ech ich ych eho emu ymi ovi ove at it et al ala ali il ila ili"},
	{code: "id", script: latin, stems: stemIndonesian, stops: `
		ada adalah akan aku anda apa apakah atau bagaimana bahwa belum berapa bisa dalam dan dari dengan di dia dimana ini itu jika juga kalau kami kamu kapan karena ke
		kenapa kita mana mengapa mereka oleh pada saja sangat saya sebagai siapa sudah tapi telah tentang tetapi tidak untuk yang`},
	{code: "vi", script: latin, letters: "ăđơưạảấầẩẫậắằẳẵặẹẻẽếềểễệỉịọỏốồổỗộớờởỡợụủứừửữựỳỵỷỹ", stops: `
		ai bạn bao bị các cái cho chúng có của cũng đã đang đâu đây để đến đó được gì hay hoặc khi không là mà mình một nào này nếu nhiêu như những nhưng ở rất rồi
		sao sẽ tại thế thì tôi trong từ và vào vậy về vì với`},
	{code: "tl", script: latin, stops: `
		akin aking ako ang ano at ay ba bakit din dito hindi ikaw ito iyan iyon ka kailan kami kay ko kung lang mga mo na nang nasaan natin ng ni nila niya
		pa paano para pero po rin sa saan si sila sino siya tayo yung`},
	{code: "ru", script: cyrillic, letters: "ыэъ", snowball: russian.Stem, stops: `
		а без бы был была были было быть в вам вас ваш во вот все вы где да для до его ее ей если есть еще же за зачем здесь и из или им их к как какая какие какое какой
		когда кто куда ли меня мне мое моего моей может можно мои мой моя мою мы на нам нас наш не нет ни но о об он она они оно от очень по под почему при про
		с сколько со так там тебе тебя то тоже только тот ты у уже чем что чтобы эта эти это этого этом этот я`},
	{code: "uk", script: cyrillic, letters: "іїєґ", stops: `
		а або але б без би був була були було бути в вам вас ваш ви від він вона вони воно все де для до дуже є же з за и і із її їх й його коли куди мене мені ми
		мій мого моє можна мої моя на нам нас наш не ні по про скільки та так також там твій те тебе ти тільки то тобі тут у хто це цей ці ця чи чому ще що щоб я як яка яке який які якщо`,
		endings: "а е и і ї о у ю я ь й ам ах ем ею ий ів ій їв им их ім ої ом ою ям ях ами ями ими ові еві ого ому ти ати ити ував ати ав ив ала ила али или ати ає ують"},
	{code: "bg", script: cyrillic, letters: "ъ", stops: `
		аз ако беше в вие във да до е за защо и из или има как каква какво какъв като кога кой който колко къде ли ме ми много мога може моя моят на не ние но от по
		с са се си сме сте със съм те ти това този той тя ще че`,
		endings: "а е и о я ът ят та то те ата ята ите ето ото ия ият ове овете"},
	{code: "el", script: greek, stops: `
		αλλά αν από αυτά αυτή αυτό αυτός για γιατί δεν εγώ εδώ είμαι είναι είσαι εκεί εμείς ένα ένας εσύ έχει έχω η ή ήταν θα και μας με μη μια μου μπορώ να ο οι όταν ότι
		ποια ποιο ποιος πολύ πόσο πότε που πως σας σε σου στα στη στην στις στο στον τα τη την της τι τις το τον του τους των`,
		endings: "α ε η ι ο υ ω ασ εσ ησ οσ οι ου ων ια ιο ει ουσ ιεσ ιασ ιου ιων εισ ουν ουμε ετε ματα ματοσ ματων μα"},
	{code: "ar", script: arabic, stems: stemArabic, stops: `
		أن أنا أنت إلى إذا أو أي أين التي الذي بعد تلك ثم ذلك على عن عند عندي في قبل قد كان كانت كل كم كيف لا لك لكن لم لماذا لن له لها لي ما ماذا متى مع من نحن
		هذا هذه هل هم هنا هناك هو هي و يا يمكن يمكنني`},
	{code: "fa", script: arabic, letters: "پچژگ", endings: "ها هاي ان ات ي ام تر ترين", stops: `
		آن آیا از است اگر اما او این با برای بود به تا تو چرا چطور چگونه چند چه چی چیست در را رو شد شده شما که کجا کجاست کدام کی ما من می نمی نه نیست و ها های هست هم یا یک`},
	{code: "ur", script: arabic, letters: "ٹڈڑںھہے", endings: "وں يں ے ا ي ہ", stops: `
		آپ اس اور ایک بھی پر تم تھا تھی تھے تو سے کا کب کہ کہاں کو کون کی کیا کیسے کیوں کے لیکن مجھے میرا میری میرے میں نہیں نے وہ ہم ہو ہوں ہے ہیں یا یہ`},
	{code: "he", script: hebrew, stems: stemHebrew, stops: `
		אבל או אז איזה איך אין איפה אל אם אנחנו אני את אתה גם הוא היא היה הם הזה האם זאת זה זו יש כי כל כמה לא לי לך למה מה מי מתי עם על של שלי שלך שלו`},
	{code: "hi", script: devanagari, stems: stemHindi, stops: `
		आप आपका इस इसका उस उसका एक और कब कर कहाँ कहां का कि कितना कितने किस की के कैसे को कौन क्या क्यों तुम तो था थी थे नहीं ने पर भी मुझे में मेरा मेरी मेरे मैं मैंने
		यह या ये लिए लेकिन वह वे वो से हम ही हूँ हूं है हैं हो`},
	{code: "bn", script: bengali, endings: "র ের টি টা টির টার কে তে ে রা েরা গুলো গুলি দের", stops: `
		আছে আপনার আপনি আমরা আমাকে আমার আমি আর এই এটা এটি এবং ও কখন কত কি কিন্তু কিভাবে কী কে কেন কোথায় ছিল জন্য তার তুমি তোমার থেকে না বা যে সে হয়`},
	{code: "ta", script: tamil, snowball: tamilstem.Stem, stops: `
		அது அந்த அல்லது அவர் அவள் அவன் ஆனால் இது இந்த இல்லை உங்கள் உள்ளது எங்கே எது எப்படி எப்போது என் என்ன எனக்கு எனது ஏன் ஒரு நாங்கள் நான் நீ நீங்கள் மற்றும் யார்`},
	{code: "ko", script: hangul, stems: stemKorean, stops: `
		거 것 그 그거 그건 그것 그게 그런데 그럼 그리고 나 내 너 네 누가 누구 는 도 또 를 몇 무슨 무엇 뭐 뭔가요 뭘 수 안 어느 어디 어디야 어떤 어떻게 언제 얼마 얼마나 에 왜 우리 은 을 의
		이 이거 이건 이것 이게 있 있는 있다 있어 있지 저 제 좀 하지만 합니다 해 해요 했어`},
	{code: "zh", script: han, stops: `
		的 了 是 在 吗 嗎 呢 吧 啊 呀 我 你 您 他 她 它 们 們 这 這 那 哪 个 個 和 也 都 就 很 不 没 沒 有 把 被 给 給 请 請 谁 誰 还 還 么 麼
		什么 什麼 怎么 怎麼 怎么样 怎麼樣 怎样 怎樣 为什么 為什麼 如何 哪里 哪裡 哪儿 哪些 这些 這些 那些 多少 可以 一个 一個 一下 但是 如果 因为 因為 或者 请问 請問 时候 時候`},
	{code: "ja", script: hiragana, stops: `
		私 僕 俺 何 誰 を あなた わたし これ それ あれ この その あの ここ そこ どこ どれ どの どう どんな だれ なに なん なぜ いつ いくら どうして どうやって
		です ですか でした でしたか でしょう でしょうか ます ますか ました ましたか ません だった だっけ ある あります ありますか いる います いますか する します しますか して した
		しました ている ています ていた った って ない ください できる できます できますか こと から まで より には では とは のは のが への でも けど について という すれば`},
	{code: "th", script: thai, stops: `
		ที่ ของ คือ เป็น อยู่ และ หรือ แต่ กับ ใน จะ ได้ ไม่ ให้ ว่า แล้ว นี้ นั้น ฉัน คุณ เขา เรา อะไร ไหน ไหม มั้ย ใคร ทำไม อย่างไร ยังไง เมื่อไร เมื่อไหร่ เท่าไร เท่าไหร่ ครับ ค่ะ คะ นะ`},
}
