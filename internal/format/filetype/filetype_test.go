package filetype

import "testing"

func TestByName(t *testing.T) {
	for name, want := range map[string]string{
		"Report.DOCX": Word, `C:\My.Files\README`: Text, "src/Makefile": "text/x-makefile", "a.tar.gz": "", "old.xls": "", "": "",
		".env": "", "prod.env": "", "env.go": "text/x-go",
	} {
		if got := ByName(name).Type; got != want {
			t.Errorf("ByName(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestByType(t *testing.T) {
	for mediaType, want := range map[string]string{
		"Text/CSV; charset=utf-8": CSV, "text/plain; charset": Text, "application/vnd.ms-excel.sheet.macroEnabled.12": Excel,
		"application/msword": "", "application/octet-stream": "", "image/svg+xml": "", "": "",
	} {
		if got := ByType(mediaType).Type; got != want {
			t.Errorf("ByType(%q) = %q, want %q", mediaType, got, want)
		}
	}
}

func TestTablesAgree(t *testing.T) {
	for _, format := range formats {
		for _, extension := range format.Extensions {
			if got := ByName("a" + extension).Type; got != format.Type {
				t.Errorf("%s is both %s and %s", extension, got, format.Type)
			}
		}
	}
	for alias, want := range aliases {
		if got := ByType(alias).Type; got != want {
			t.Errorf("%s gives %q, want %s", alias, got, want)
		}
	}
}
