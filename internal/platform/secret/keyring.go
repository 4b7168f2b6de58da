// Package secret encrypts secrets at rest, and keeps them out of logs and traces.
package secret

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/elizago/elizago/internal/platform/disk"
)

// ErrWrongKey is the error for data that none of a keyring's keys opens.
var ErrWrongKey = errors.New("the data was encrypted with another key; restore secret.key in the data folder, or the earlier SECRET_SALT")

// Keyring encrypts with an installation's key.
type Keyring struct {
	// The first key seals, and any of them opens.
	keys      []key
	materials []string
	hasSealed atomic.Bool
}

type key struct {
	cipher.AEAD
	id KeyID
}

// KeyID tells one key from another, and gives nothing of it away.
type KeyID string

// KeyFile is the name of the random key in a data folder.
const KeyFile = "secret.key"

// IsBlank reports whether a key or a salt is as good as none.
func IsBlank(material []byte) bool { return len(bytes.TrimSpace(material)) == 0 }

// ReadKey returns the random key in dir, or nil if it is missing or empty.
func ReadKey(dir string) ([]byte, error) {
	stored, err := os.ReadFile(filepath.Join(dir, KeyFile))
	if errors.Is(err, fs.ErrNotExist) || err == nil && IsBlank(stored) {
		return nil, nil
	}
	return stored, err
}

// WriteKey puts the key of a data folder on disk. No crash leaves half of it.
func WriteKey(dir string, data []byte) error {
	return disk.Replace(filepath.Join(dir, KeyFile), data, 0o600)
}

// OpenKeyring reads the random key in dir, or creates it. A salt, when given,
// takes over for new data, while what the file's key sealed still opens.
func OpenKeyring(dir, salt string) (*Keyring, error) {
	stored, err := ReadKey(dir)
	if err == nil && stored == nil {
		stored = []byte(rand.Text() + rand.Text())
		err = WriteKey(dir, stored)
	}
	if err != nil {
		return nil, fmt.Errorf("encryption key: %w", err)
	}
	return NewKeyring([]byte(salt), stored)
}

// NewKeyring derives a key from each material that is not blank. The first of them seals.
// White space around a material, such as an editor's last newline, is no part of it.
func NewKeyring(materials ...[]byte) (*Keyring, error) {
	var ring Keyring
	for _, material := range materials {
		if IsBlank(material) {
			continue
		}
		// Format 1 counted the white space, so its data may need one of the other forms.
		bare := bytes.TrimSpace(material)
		ring.materials = append(ring.materials, string(bare))
		for _, form := range slices.CompactFunc([][]byte{bare, material, slices.Concat(bare, []byte("\n"))}, bytes.Equal) {
			key, err := newKey(form)
			if err != nil {
				return nil, err
			}
			ring.keys = append(ring.keys, key)
		}
	}
	return &ring, nil
}

func newKey(material []byte) (key, error) {
	derived, err := hkdf.Key(sha256.New, material, nil, "elizago secrets 1", 32)
	if err != nil {
		return key{}, err
	}
	block, err := aes.NewCipher(derived)
	if err != nil {
		return key{}, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	digest := sha256.Sum256(derived)
	return key{aead, KeyID(hex.EncodeToString(digest[:8]))}, err
}

// Seal encrypts data, and ties it to its owner so that it opens for no other.
func (k *Keyring) Seal(data []byte, owner string) []byte {
	k.hasSealed.Store(true)
	return k.keys[0].Seal(nil, nil, data, []byte(owner)) // This AEAD draws its own nonce.
}

// Open reverses Seal.
func (k *Keyring) Open(sealed []byte, owner string) ([]byte, error) {
	data, _, err := k.open(sealed, owner)
	return data, err
}

// KeyOf names the key that opens something, if the ring has it.
func (k *Keyring) KeyOf(sealed []byte, owner string) (KeyID, bool) {
	_, id, err := k.open(sealed, owner)
	return id, err == nil
}

func (k *Keyring) open(sealed []byte, owner string) ([]byte, KeyID, error) {
	for _, key := range k.keys {
		if data, err := key.Open(nil, nil, sealed, []byte(owner)); err == nil {
			return data, key.id, nil
		}
	}
	return nil, "", ErrWrongKey
}

// Teach makes the keys themselves known secrets.
func (k *Keyring) Teach(redactor *Redactor) {
	for _, material := range k.materials {
		redactor.Add(material)
	}
}

// Has reports whether a key is on the ring.
func (k *Keyring) Has(id KeyID) bool {
	return slices.ContainsFunc(k.keys, func(key key) bool { return key.id == id })
}

// Used names the key that seals, once it has sealed something.
func (k *Keyring) Used() (KeyID, bool) { return k.keys[0].id, k.hasSealed.Load() }

// ElizaCipher matches what ElizaOS encrypted: a vector and whole blocks, in hex.
var ElizaCipher = regexp.MustCompile(`^[\da-f]{32}:(?:[\da-f]{32})+$`)
