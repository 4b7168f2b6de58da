package docfolder

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

const (
	reasonCharacter    = "it is a character file"
	reasonCredentials  = "it seems to hold credentials"
	reasonData         = "it is an agent's data folder"
	reasonDependencies = "it holds dependencies, or a tool's cache"
	reasonMinified     = "it is minified code"
)

var (
	lockName     = regexp.MustCompile(`\.lockb?$|[.-]lock\.(json|ya?ml)$|^(npm-shrinkwrap\.json|go\.sum|go\.work\.sum)$`)
	oldFormat    = regexp.MustCompile(`(?i)\.(doc|xlsb?|ppt|rtf|msg|pages|numbers)$`)
	minifiedName = regexp.MustCompile(`[.-](min|bundle|chunk)\.([cm]?js|css)$|\.(js|css)\.map$`)

	// A file of settings is suspect if its name has one of the words anywhere. Any other
	// but prose is if its name is nothing else, which lets password-policy.txt through.
	credentialWords = `(secrets?|credentials?|creds|passwords?|passwd|tokens?|(api|access|private|secret)[._ -]?keys?|service[._ -]?account|keystore|keypair|kubeconfig|wallet|mnemonic)`
	credentialName  = regexp.MustCompile(`(^|[._ -])` + credentialWords + `([._ -].*)?\.(json[c5]?|ya?ml|toml|ini|conf|cfg|xml|properties)$` +
		`|^` + credentialWords + `\.\w+$|[._ -](credentials|accesskeys|passwords)\.(csv|txt)$|\.(env|pem|key|tfvars|tfstate)$|^(auth\.json|wp-config\.php)$`)
	proseName = regexp.MustCompile(`\.(md|markdown|mdx|rst|adoc|x?html?|pdf|epub)$`)

	dependencyFolders = []string{"node_modules", "bower_components", "jspm_packages", "site-packages", "__pycache__"}
)

// byName returns the reason to pass over a file or a folder without looking at it.
func byName(file string) string {
	switch name := strings.ToLower(filepath.Base(file)); {
	case strings.HasPrefix(name, "."):
		return "it is hidden"
	case slices.Contains(dependencyFolders, name):
		return reasonDependencies
	case strings.HasPrefix(name, "~$"), lockName.MatchString(name):
		return "it is a lock file"
	case minifiedName.MatchString(name):
		return reasonMinified
	case strings.HasSuffix(name, "character.json"):
		return reasonCharacter
	case credentialName.MatchString(name) && !proseName.MatchString(name):
		return reasonCredentials
	}
	return ""
}

// byKind returns the reason to pass over what has an ordinary name.
func byKind(file string, info fs.FileInfo) string {
	switch {
	case info.IsDir() && isData(file):
		return reasonData
	case info.IsDir() && isDependencies(file):
		return reasonDependencies
	case info.IsDir():
	case oldFormat.MatchString(file):
		return "its format is not read; save it as .docx, .xlsx, .pptx or PDF"
	case !info.Mode().IsRegular(), elizago.DocumentType(file) == "":
		return "it is not named as a document"
	case isOwnOutput(info):
		return "it is this program's own log"
	}
	return ""
}

// isData knows a data folder by its database or, as with Postgres it has none, by an agent's folder for plugins.
func isData(folder string) bool {
	homes, _ := os.ReadDir(filepath.Join(folder, "plugins")) // Most have no such folder.
	return exists(folder, "elizago.db") || slices.ContainsFunc(homes, func(home fs.DirEntry) bool {
		_, err := elizago.ParseID(home.Name())
		return err == nil
	})
}

// isDependencies goes by what tools leave there, as a folder called vendor may be about vendors.
func isDependencies(folder string) bool {
	if filepath.Base(folder) == "vendor" {
		return exists(folder, "modules.txt") || exists(folder, "autoload.php") || exists(folder, "bundle")
	}
	return exists(folder, "pyvenv.cfg") || exists(folder, "CACHEDIR.TAG")
}

func exists(folder, name string) bool {
	_, err := os.Lstat(filepath.Join(folder, name))
	return err == nil
}

func isOwnOutput(info fs.FileInfo) bool {
	log, err := os.Stderr.Stat()
	return err == nil && os.SameFile(info, log)
}
