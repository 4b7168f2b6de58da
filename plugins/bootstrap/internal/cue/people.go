package cue

import (
	"slices"
	"strings"
	"unicode"

	"github.com/elizago/elizago/plugins/internal/lazy"
)

var (
	// A bare "number" may be a ticket's.
	channels = anyOf(`
		email*, e mail, mail, address, phone*, my number, new number, this number, mobile, cell, handle, username, user name, contact*, website
		github, gitlab, twitter, telegram, discord, slack, instagram, linkedin, mastodon, bluesky, whatsapp, signal, farcaster
		correo, teléfono, número, usuario, dirección, endereço, telefone, contato, courriel, téléphone, adresse, pseudo, indirizzo, telefon*, nummer, benutzername, kontakt*, adres*
		почт*, телефон*, номер, адрес, контакт*, بريد*, رقم*, ईमेल, नंबर, 邮箱, 郵箱, 电话, 電話, 用户名, 联系方式, メール, 連絡先, ユーザー名, 이메일, 전화, 연락처`)
	keep = anyOf(`
		save, store, remember, note, record, update, change, forget, remove, delete, reach me, contact me, find me
		guarda*, guarde, recuerda, anota, actualiza, borra, olvida, salve, salva*, lembre, atualize, apague, enregistre*, retiens, supprime*, oublie*, ricorda, aggiorna, cancella
		speicher*, merk*, notier*, aktualisier*, lösch*, vergiss, bewaar, onthoud, spara, zapisz, zapamiętaj, usuń, ulož, kaydet*, сохрани*, запомни*, запиши*, удали*, збережи
		احفظ, שמור, सेव, याद, simpan, lưu, บันทึก, 保存, 记住, 記住, 更新, 删除, 覚えて, 登録, 削除, 저장, 기억, 삭제`)
	mine = anyOf(`
		my, i m, i am, mi, mis, meu, minha, mon, ma, mio, mia, mein*, mijn, min, mitt, mój, moja, můj, benim, мой, моя, мою, мій, मेरा, मेरी, saya, tôi, 我的, 私の, 僕の, 내, 제`)

	// statesAccount matches "my GitHub is sam" and "I am sam on GitHub", whose values have no shape of their own.
	statesAccount = lazy.Pattern(`^ (?:(?:\S+ ){0,2}(?:my|mi|meu|mon|mio|mein) (?:\S+ ){1,3}(?:is|es|e|est|ist) \S+|i (?:m|am) \S+ on \S+) $`)
	// phoneNumber matches seven digits, with the marks that group them.
	phoneNumber = lazy.Pattern(`\p{Nd}(?:[ .()-]*\p{Nd}){6}`)
	// notAnAccount are the states that a phone or an inbox can be in.
	notAnAccount = anyOf(`broken, dead, down, full, slow, lost, missing, old, new, empty, off, gone, hacked, dying, frozen, charging, ringing`)
)

// Contact matches a message that gives a contact detail to keep, or takes one back.
func (m Message) Contact() bool {
	address := slices.ContainsFunc(strings.Fields(m.text), isAddress) || phoneNumber().MatchString(m.text) && m.has(channels)
	switch {
	case address && m.has(keep), address && m.Words() <= maxBareWords:
		return true
	case m.IsQuestion():
		return false
	}
	return slices.ContainsFunc(m.clauses, func(clause string) bool {
		return address && mine.in(clause) && channels.in(clause) ||
			channels.in(clause) && (keep.in(clause) && mine.in(clause) || statesAccount().MatchString(clause) && !notAnAccount.in(clause))
	})
}

// maxBareWords is an address, which counts as several, and little else.
const maxBareWords = 6

// isAddress matches an email address or a handle.
func isAddress(word string) bool {
	_, after, found := strings.Cut(word, "@")
	return found && after != "" && unicode.IsLetter([]rune(after)[0])
}

var (
	sendOrder = lazy.Pattern(orderOpens + `(?:(?:send|forward|post|relay|announce|pass|say|share) (?:.* )?(?:to|in|into|message|dm) |(?:tell|dm|message|notify|ping) \S|let .* know )`)
	send      = anyOf(`
		envía*, manda*, reenvía, dile, avisa, envie, envoie*, envoyez, transmets, dis à, invia*, schick*, sende, sag, stuur, skicka, wyślij, pošli, gönder*
		отправь*, передай*, перешли, надішли, أرسل, שלח, भेज*, kirim*, gửi, ส่ง, 发送, 發送, 发给, 转告, 送って, 送信, 伝えて, 보내, 전해`)
	toTheSpeaker = anyOf(`tell me, tell us, let me, let us, sag mir, tell a, tell another`)

	roles = anyOf(`admin*, owner, promote*, demote*, role, roles, rol, rolle, ruolo, moderator, админ*, владел*, роль, yönetici, مشرف, 管理员, 管理員, 管理者, 관리자`)
)

// Send matches a request to pass a message on.
func (m Message) Send() bool {
	return slices.ContainsFunc(m.clauses, func(clause string) bool {
		return (sendOrder().MatchString(clause) || send.in(clause)) && !toTheSpeaker.in(clause)
	})
}

// Role matches talk of roles.
func (m Message) Role() bool { return m.has(roles) }
