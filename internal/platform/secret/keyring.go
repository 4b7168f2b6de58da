// Package secret encrypts secrets at rest, and keeps them out of logs and traces.
package secret

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

// Keyring encrypts with an installation's key.
type Keyring struct {
	// The first key seals, and any of them opens.
	keys []cipher.AEAD
}

// KeyFile is the name of the random key in a data folder.
const KeyFile = "secret.key"

// OpenKeyring reads the random key in dir, or creates it. A salt, when given,
// takes over for new data, while what the file's key sealed still opens.
func OpenKeyring(dir, salt string) (*Keyring, error) {
	stored, err := os.ReadFile(filepath.Join(dir, KeyFile))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(stored) == 0 {
		stored = []byte(rand.Text() + rand.Text())
		err = WriteKey(dir, stored)
	}
	if err != nil {
		return nil, fmt.Errorf("encryption key: %w", err)
	}
	return NewKeyring([]byte(salt), stored)
}

// NewKeyring derives a key from each material that is not empty. The first of them seals.
func NewKeyring(materials ...[]byte) (*Keyring, error) {
	var ring Keyring
	for _, material := range materials {
		if len(material) == 0 {
			continue
		}
		key, err := newKey(material)
		if err != nil {
			return nil, err
		}
		ring.keys = append(ring.keys, key)
	}
	return &ring, nil
}

func newKey(material []byte) (cipher.AEAD, error) {
	key, err := hkdf.Key(sha256.New, material, nil, "elizago secrets 1", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// WriteKey puts the key of a data folder on disk.
func WriteKey(dir string, data []byte) error {
	file, err := os.OpenFile(filepath.Join(dir, KeyFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}

// Seal encrypts data, and ties it to its owner so that it opens for no other.
func (k *Keyring) Seal(data []byte, owner string) []byte {
	return k.keys[0].Seal(nil, nil, data, []byte(owner)) // This AEAD draws its own nonce.
}

// Open reverses Seal.
func (k *Keyring) Open(sealed []byte, owner string) ([]byte, error) {
	for _, key := range k.keys {
		if data, err := key.Open(nil, nil, sealed, []byte(owner)); err == nil {
			return data, nil
		}
	}
	return nil, errors.New("the data was encrypted with another key; restore secret.key in the data folder, or the earlier SECRET_SALT")
}

// ElizaCipher matches what ElizaOS encrypted: a vector and whole blocks, in hex.
var ElizaCipher = regexp.MustCompile(`^[\da-f]{32}:(?:[\da-f]{32})+$`)
