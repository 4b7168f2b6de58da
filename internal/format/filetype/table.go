package filetype

// The media types that have a reader of their own. Any other format is source code.
const (
	Text         = "text/plain"
	Log          = "text/x-log"
	Markdown     = "text/markdown"
	HTML         = "text/html"
	PDF          = "application/pdf"
	CSV          = "text/csv"
	TSV          = "text/tab-separated-values"
	JSON         = "application/json"
	JSONLines    = "application/jsonl"
	YAML         = "application/yaml"
	TOML         = "application/toml"
	INI          = "text/x-ini"
	XML          = "application/xml"
	Word         = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
	Excel        = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	PowerPoint   = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
	OpenText     = "application/vnd.oasis.opendocument.text"
	OpenSheet    = "application/vnd.oasis.opendocument.spreadsheet"
	OpenSlides   = "application/vnd.oasis.opendocument.presentation"
	EPUB         = "application/epub+zip"
	python       = "text/x-python"
	javaScript   = "text/javascript"
	typeScript   = "text/x-typescript"
	shell        = "text/x-shellscript"
	cSource      = "text/x-c"
	cppSource    = "text/x-c++"
	javaSource   = "text/x-java"
	rubySource   = "text/x-ruby"
	phpSource    = "text/x-php"
	sqlStatement = "application/sql"
)

// The system's own table is not asked, as it differs between machines.
var formats = []Format{
	{Text, []string{".txt", ".text", ".rst", ".adoc", ".asciidoc", ".org", ".tex", ".srt", ".vtt"}},
	{Log, []string{".log"}},
	{Markdown, []string{".md", ".markdown", ".mdx", ".qmd", ".rmd"}},
	{HTML, []string{".html", ".htm", ".xhtml"}},
	{PDF, []string{".pdf"}},
	{CSV, []string{".csv", ".psv"}},
	{TSV, []string{".tsv", ".tab"}},
	{JSON, []string{".json", ".jsonc", ".json5", ".jsonld", ".geojson"}},
	{JSONLines, []string{".jsonl", ".ndjson"}},
	{YAML, []string{".yaml", ".yml"}},
	{TOML, []string{".toml"}},
	{INI, []string{".ini", ".cfg", ".conf", ".properties"}},
	{XML, []string{".xml", ".xsd", ".xsl", ".rss", ".atom"}},
	{Word, []string{".docx", ".docm", ".dotx", ".dotm"}},
	{Excel, []string{".xlsx", ".xlsm", ".xltx", ".xltm"}},
	{PowerPoint, []string{".pptx", ".pptm", ".ppsx", ".potx"}},
	{OpenText, []string{".odt", ".ott"}},
	{OpenSheet, []string{".ods", ".ots"}},
	{OpenSlides, []string{".odp", ".otp"}},
	{EPUB, []string{".epub"}},

	{python, []string{".py", ".pyi"}},
	{javaScript, []string{".js", ".mjs", ".cjs", ".jsx"}},
	{typeScript, []string{".ts", ".mts", ".cts", ".tsx"}},
	{shell, []string{".sh", ".bash", ".zsh"}},
	{cSource, []string{".c", ".h"}},
	{cppSource, []string{".cpp", ".cc", ".cxx", ".hpp", ".hh"}},
	{javaSource, []string{".java"}},
	{rubySource, []string{".rb"}},
	{phpSource, []string{".php"}},
	{sqlStatement, []string{".sql"}},
	{"text/css", []string{".css", ".scss", ".less"}},
	{"text/x-clojure", []string{".clj"}},
	{"text/x-csharp", []string{".cs"}},
	{"text/x-dart", []string{".dart"}},
	{"text/x-diff", []string{".diff", ".patch"}},
	{"text/x-dockerfile", []string{".dockerfile"}},
	{"text/x-elixir", []string{".ex", ".exs"}},
	{"text/x-erlang", []string{".erl"}},
	{"text/x-go", []string{".go"}},
	{"text/x-graphql", []string{".graphql", ".gql"}},
	{"text/x-groovy", []string{".groovy", ".gradle"}},
	{"text/x-haskell", []string{".hs"}},
	{"text/x-hcl", []string{".tf", ".hcl"}},
	{"text/x-julia", []string{".jl"}},
	{"text/x-kotlin", []string{".kt", ".kts"}},
	{"text/x-lua", []string{".lua"}},
	{"text/x-makefile", []string{".mk"}},
	{"text/x-objective-c", []string{".m", ".mm"}},
	{"text/x-perl", []string{".pl", ".pm"}},
	{"text/x-powershell", []string{".ps1"}},
	{"text/x-protobuf", []string{".proto"}},
	{"text/x-r", []string{".r"}},
	{"text/x-rust", []string{".rs"}},
	{"text/x-scala", []string{".scala"}},
	{"text/x-solidity", []string{".sol"}},
	{"text/x-svelte", []string{".svelte"}},
	{"text/x-swift", []string{".swift"}},
	{"text/x-vue", []string{".vue"}},
	{"text/x-zig", []string{".zig"}},
}

// bareNames gives the extension that a well-known name stands for.
var bareNames = map[string]string{
	"readme": ".txt", "license": ".txt", "changelog": ".txt", "makefile": ".mk", "dockerfile": ".dockerfile",
}

// aliases has the other types that browsers, servers and chat apps send, in lower case.
var aliases = map[string]string{
	"text/x-rst":                  Text,
	"text/vtt":                    Text,
	"application/x-subrip":        Text,
	"application/x-tex":           Text,
	"text/x-tex":                  Text,
	"text/x-markdown":             Markdown,
	"text/x-web-markdown":         Markdown,
	"application/xhtml+xml":       HTML,
	"application/x-pdf":           PDF,
	"application/csv":             CSV,
	"application/x-csv":           CSV,
	"text/x-csv":                  CSV,
	"text/comma-separated-values": CSV,
	"text/tsv":                    TSV,
	"text/json":                   JSON,
	"application/ld+json":         JSON,
	"application/geo+json":        JSON,
	"application/x-ndjson":        JSONLines,
	"application/ndjson":          JSONLines,
	"application/x-jsonlines":     JSONLines,
	"application/x-yaml":          YAML,
	"text/yaml":                   YAML,
	"text/x-yaml":                 YAML,
	"text/x-toml":                 TOML,
	"text/xml":                    XML,
	"application/rss+xml":         XML,
	"application/atom+xml":        XML,
	"application/epub":            EPUB,
	"application/x-python":        python,
	"text/x-python-script":        python,
	"text/x-script.python":        python,
	"application/javascript":      javaScript,
	"application/x-javascript":    javaScript,
	"application/typescript":      typeScript,
	"text/typescript":             typeScript,
	"application/x-sh":            shell,
	"application/x-shellscript":   shell,
	"text/x-sh":                   shell,
	"text/x-csrc":                 cSource,
	"text/x-chdr":                 cSource,
	"text/x-c++src":               cppSource,
	"text/x-java-source":          javaSource,
	"application/x-ruby":          rubySource,
	"application/x-php":           phpSource,
	"application/x-httpd-php":     phpSource,
	"text/x-sql":                  sqlStatement,

	"application/vnd.ms-word.document.macroenabled.12":                        Word,
	"application/vnd.ms-word.template.macroenabled.12":                        Word,
	"application/vnd.openxmlformats-officedocument.wordprocessingml.template": Word,
	"application/vnd.ms-excel.sheet.macroenabled.12":                          Excel,
	"application/vnd.ms-excel.template.macroenabled.12":                       Excel,
	"application/vnd.openxmlformats-officedocument.spreadsheetml.template":    Excel,
	"application/vnd.ms-powerpoint.presentation.macroenabled.12":              PowerPoint,
	"application/vnd.openxmlformats-officedocument.presentationml.slideshow":  PowerPoint,
	"application/vnd.openxmlformats-officedocument.presentationml.template":   PowerPoint,
	"application/vnd.oasis.opendocument.text-template":                        OpenText,
	"application/vnd.oasis.opendocument.spreadsheet-template":                 OpenSheet,
	"application/vnd.oasis.opendocument.presentation-template":                OpenSlides,
}
