package importer

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"unicode/utf8"

	"github.com/elizago/elizago/internal/platform/secret"
)

// defaultSalt is what ElizaOS uses if it is given none.
const defaultSalt = "secretsalt"

var errWrongSalt = errors.New("it was encrypted with another salt; set ELIZAOS_SECRET_SALT to the SECRET_SALT that ElizaOS ran with")

// decrypt reverses ElizaOS's AES-CBC. It returns any other text as it is.
func (s source) decrypt(text string) (string, error) {
	if !secret.ElizaCipher.MatchString(text) {
		return text, nil
	}
	iv, _ := hex.DecodeString(text[:2*aes.BlockSize]) // The pattern admits only hex.
	data, _ := hex.DecodeString(text[2*aes.BlockSize+1:])
	key := sha256.Sum256([]byte(cmp.Or(s.Salt, defaultSalt)))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return "", err
	}
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(data, data)
	// Nothing but the padding and the encoding tells of a wrong key.
	padding := data[len(data)-1]
	plain, padded := bytes.CutSuffix(data, bytes.Repeat([]byte{padding}, int(padding)))
	if padding == 0 || padding > aes.BlockSize || !padded || !utf8.Valid(plain) {
		return "", errWrongSalt
	}
	return string(plain), nil
}

// reencrypt changes the secrets within a value, such as a world's settings, in place.
func (c copier) reencrypt(value any) (_ any, err error) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			value[key], err = c.reencrypt(inner)
			if err != nil {
				return nil, err
			}
		}
	case string:
		if plain, err := c.decrypt(value); plain != value {
			return c.encrypt(plain), err
		}
	}
	return value, nil
}
