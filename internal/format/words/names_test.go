package words

import "testing"

func TestMentions(t *testing.T) {
	for name, texts := range map[string]struct{ yes, no []string }{
		"Ada ✨": {
			[]string{"@Ada hello", "@Ada ✨ hello", "hi @ADA!", "@adam and @ada.", "＠Ada", "@Adaさん", "❤️@Ada", "@Bob/@Ada", "@Ada's turn"},
			[]string{"Ada", "@Adam", "@ada_bot", "@ada2", "@Adä", "bob@ada", "@ada.smith", "@ada-bot", "@ada@example.com", "example.com/@ada", "@ ✨", "@"},
		},
		"✨𝓐𝓭𝓪™":        {[]string{"@Ada"}, nil},
		"Ada (beta)":   {[]string{"@Ada hi", "@Ada (beta)"}, []string{"@beta"}},
		"[BOT] Ada":    {[]string{"@[BOT] Ada"}, []string{"@bot"}},
		"Ada Lovelace": {[]string{"@Ada Lovelace", "@AdaLovelace", "@ada_lovelace"}, []string{"@Ada Smith", "@Lovelace"}},
		"Dr. Who?":     {[]string{"@Dr. Who? hi", "@Dr. Who hi", "@dr who", "@DrWho"}, []string{"@Dr", "@Dr. Whoever"}},
		"O’Neil":       {[]string{"@O'Neil", "@oneil"}, []string{"@o"}},
		"C++":          {[]string{"@c++ help"}, []string{"@c", "@c#"}},
		"Zoë":          {[]string{"@ZOË", "@Zoe", "@Zoe\u0308"}, []string{"@Zoey", "@Zoé"}},
		"İpek":         {[]string{"@ipek", "@İPEK"}, nil},
		"Алёна 🌸":      {[]string{"@алена, привет"}, []string{"@Алёнаа"}},
		"Σοφός":        {[]string{"@ΣΟΦΟΣ"}, nil},
		"小爱 🤖":         {[]string{"请问@小爱你好"}, []string{"@小明"}},
		"에이다!":         {[]string{"@에이다야 안녕"}, nil},
		"علي":          {[]string{"@علي مرحبا"}, []string{"@عليا"}},
		"राम":          {[]string{"@राम नमस्ते"}, []string{"@रामा"}},
		"🤖":            {[]string{"@🤖 hi"}, []string{"@ hi", "@👻"}},
		"":             {nil, []string{"@", "@ hi"}},
	} {
		for want, list := range map[bool][]string{true: texts.yes, false: texts.no} {
			for _, text := range list {
				if Mentions(text, name) != want {
					t.Errorf("Mentions(%q, %q) = %t", text, name, !want)
				}
			}
		}
	}
}

func TestNames(t *testing.T) {
	for _, c := range []struct {
		text, name string
		want       bool
	}{
		{"Ada, come back", "Ada ✨", true},
		{"Canada ✨", "Ada ✨", false},
		{"the end", "Thé", false},
		{"also", "Al So", false},
	} {
		if Names(c.text, c.name) != c.want {
			t.Errorf("Names(%q, %q) = %t", c.text, c.name, !c.want)
		}
	}
}
