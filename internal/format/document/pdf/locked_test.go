package pdf

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

// locked returns a PDF that is encrypted with AES-256, and that permits nothing but viewing.
func locked(password, text string) []byte {
	var permissions int32 = -3904
	key, salt, zeros := bytes.Repeat([]byte{7}, 32), "saltsalt", make([]byte, aes.BlockSize)
	encrypt := func(key, data []byte) []byte {
		block, _ := aes.NewCipher(key)
		sealed := make([]byte, len(data))
		cipher.NewCBCEncrypter(block, zeros).CryptBlocks(sealed, data)
		return sealed
	}
	hash := sha256.Sum256([]byte(password + salt))
	proof := append(binary.LittleEndian.AppendUint64(nil, uint64(permissions)), "Tadb...."...)

	f := pdftest.File{Encrypt: func(data []byte) []byte {
		padding := aes.BlockSize - len(data)%aes.BlockSize
		return append(bytes.Clone(zeros), encrypt(key, append(data, bytes.Repeat([]byte{byte(padding)}, padding)...))...)
	}}
	f.Trailer = "/Encrypt " + f.Add(fmt.Sprintf(`<< /Filter /Standard /V 5 /R 5 /Length 256 /P %d /Perms <%x>
		/U <%x%x> /UE <%x> /O <%096d> /OE <%064d>
		/CF << /StdCF << /CFM /AESV3 /Length 32 >> >> /StmF /StdCF /StrF /StdCF >>`,
		permissions, encrypt(key, proof), hash, salt+salt, encrypt(hash[:], key), 0, 0))
	f.Page(pdftest.Lines(text), "")
	return f.Bytes()
}
