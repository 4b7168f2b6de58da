package knowledge

import (
	"context"
	"io/fs"
	"os"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/docfolder"
	"github.com/elizago/elizago/plugins/knowledge/internal/shelf"
	"github.com/elizago/elizago/plugins/knowledge/internal/watch"
)

const (
	// lookInterval finds the changes that cause no event, as on a network's disk.
	lookInterval = 10 * time.Minute
	// retryInterval stands in for watching where that fails, and follows a failure of the store.
	retryInterval = 30 * time.Second
	// clockGrain is the coarsest that a file system dates a change.
	clockGrain = 2 * time.Second
)

// fileFollower loads the character's strings and files, and again whenever they change.
type fileFollower struct {
	loader   *loader
	settings settings
	progress *progress
	// seen has, by name, what the last look made of each file. It spares an unchanged one the hashing.
	seen map[string]sighting
}

// sighting has the hash of a file, or else the reason to pass over it.
type sighting struct {
	info       fs.FileInfo
	hash       shelf.Hash
	passedOver string
}

func (s sighting) isOf(now fs.FileInfo) bool {
	return s.info != nil && os.SameFile(s.info, now) && s.info.Size() == now.Size() && s.info.ModTime().Equal(now.ModTime())
}

func newFileFollower(l *loader) *fileFollower {
	return &fileFollower{loader: l, settings: l.library.settings, progress: l.board.newProgress()}
}

func (f *fileFollower) follow(ctx context.Context) {
	for again := true; again && ctx.Err() == nil; {
		again = f.lookAndWait(ctx)
	}
}

// lookAndWait reports whether there is cause for another look.
func (f *fileFollower) lookAndWait(ctx context.Context) bool {
	watcher := &watch.Watcher{Counts: func(name string) bool { return elizago.DocumentType(name) != "" }}
	defer watcher.Close()
	f.progress.begin()
	found := f.survey(ctx, watcher)
	err := f.load(ctx, found)
	f.progress.finish(ctx, err)
	if follows := f.settings.watch && found.hasPaths || f.loader.postponed.Load(); err == nil && !follows {
		return false
	}
	interval := lookInterval
	if err != nil || watcher.Err() != nil {
		interval = retryInterval
	}
	ctx, cancel := context.WithTimeout(ctx, interval)
	defer cancel()
	watcher.Wait(ctx)
	return true
}

func (f *fileFollower) survey(ctx context.Context, watcher *watch.Watcher) *survey {
	found := &survey{dir: f.loader.character.Dir}
	if f.settings.watch {
		found.watchPath, found.walker.Opening = watcher.Path, watcher.Folder
	}
	found.run(ctx, f.loader.character.Knowledge, f.settings)
	if err := watcher.Err(); err != nil {
		found.report("the folders", "they cannot be watched ("+err.Error()+"), and are looked at every "+retryInterval.String()+
			"; name fewer, or raise the system's limit on watches or open files")
	}
	return found
}

func (f *fileFollower) load(ctx context.Context, found *survey) error {
	p, err := f.loader.newPass(ctx, f.progress, shelf.FromString, shelf.FromFile, shelf.FromUpload)
	if err != nil {
		return err
	}
	if err := f.claimUploads(ctx, p, found); err != nil {
		return err
	}
	f.progress.expect(ctx, len(found.strings)+len(found.files))
	for _, text := range found.strings {
		// Strings have no name of their own.
		file := elizago.File{Type: "text/plain", Data: []byte(text)}
		hash := shelf.HashOf(file.Data)
		d := p.shelf.New(shelf.FromString, p.shelf.Everyone(), hash.Sum(), shelf.StringName)
		if d.Hash = hash; p.claim(d.ID) {
			if err := p.take(ctx, d, file); err != nil {
				return err
			}
		}
		f.progress.advance()
	}
	seen := make(map[string]sighting, len(found.files))
	for _, file := range found.files {
		sight, err := f.loadFile(ctx, p, file)
		if err != nil {
			return err
		}
		if sight.passedOver != "" {
			found.passOver(file.Name, sight.passedOver)
		}
		seen[file.Name] = sight
		f.progress.advance()
	}
	f.seen = seen
	f.progress.settle(found.findings)
	return p.end(ctx, found.mayHold)
}

// claimUploads leaves to be dropped those that an earlier run was cut off in. A later one may be under way on another node.
func (f *fileFollower) claimUploads(ctx context.Context, p *pass, found *survey) error {
	for id, d := range p.stored {
		switch {
		case d.Origin != shelf.FromUpload:
		case d.StoredAt.After(f.loader.startedAt):
			p.claim(id)
		case d.CutOff():
			found.report(d.Name, "the agent stopped while changing this upload; upload it again if it is wanted")
		default:
			p.claim(id)
			if err := p.shelf.Trim(ctx, d); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *fileFollower) loadFile(ctx context.Context, p *pass, file source) (sighting, error) {
	d := p.shelf.New(shelf.FromFile, p.shelf.Everyone(), file.Name, file.Name)
	d.Size = int(file.Info.Size())
	if last := f.seen[file.Name]; last.isOf(file.Info) {
		if d.Hash = last.hash; last.passedOver != "" {
			return last, nil
		} else if p.knows(d) {
			return last, p.keep(ctx, d)
		}
	}
	var sight sighting
	// A file that has just been written may change again and keep its date.
	if time.Since(file.Info.ModTime()).Abs() > clockGrain {
		sight.info = file.Info
	}
	data, err := f.readFile(file)
	if err != nil {
		return sighting{}, p.fail(ctx, d, err)
	}
	if !file.named {
		if sight.passedOver = docfolder.Screen(file.Name, data); sight.passedOver != "" {
			return sight, nil
		}
	}
	sight.hash = shelf.HashOf(data)
	d.Hash = sight.hash
	return sight, p.take(ctx, d, elizago.File{Name: file.Name, Data: data})
}

func (f *fileFollower) readFile(file source) ([]byte, error) {
	if err := f.settings.checkSize(file.Info.Size()); err != nil {
		return nil, err
	}
	opened, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return f.settings.readAll(opened)
}
