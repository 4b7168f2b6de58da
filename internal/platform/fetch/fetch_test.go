package fetch

import (
	"compress/gzip"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"testing"
)

func policy(t *testing.T, text string) Policy {
	t.Helper()
	p, err := ParsePolicy(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Nothing is dialled here.
func TestWhichAddressesAreAllowed(t *testing.T) {
	for _, test := range []struct{ setting, allowed, refused string }{
		{
			"",
			"1.2.3.4 100.128.0.1 172.32.0.1 223.1.1.1 2a00:1::1 ::ffff:1.2.3.4 64:ff9b::1.2.3.4",
			`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.8 192.168.1.1
			198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:100.64.0.1 fe80::1
			fe80::1%eth0 fc00::1 fd00::1 fec0::1 ff02::1 64:ff9b::10.0.0.1 64:ff9b::127.0.0.1%eth0 64:ff9b:1::1 2001::1 2001:db8::1 2002:a00:1::1`,
		},
		{"10.1.0.0/16, 127.0.0.1,fd00::/8", "1.2.3.4 10.1.2.3 ::ffff:10.1.2.3 127.0.0.1 fd00::1", "10.2.0.1 127.0.0.2 ::1 169.254.1.1"},
	} {
		for list, want := range map[string]bool{test.allowed: true, test.refused: false} {
			for address := range strings.FieldsSeq(list) {
				if got := policy(t, test.setting).Allows(netip.MustParseAddr(address)); got != want {
					t.Errorf("with %q, Allows(%s) = %v", test.setting, address, got)
				}
			}
		}
	}
	if _, err := ParsePolicy("10.0.0.0/8, true"); err == nil || !strings.Contains(err.Error(), Setting) {
		t.Errorf("a bad entry gave %v", err)
	}
}

func download(t *testing.T, p Policy, link string) (string, error) {
	response, err := p.Get(t.Context(), link)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return response.Type + " " + string(data), err
}

func TestARefusedServerIsNeverReached(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.2:0")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("add 127.0.0.2 to the loopback interface to run this test")
	} else if err != nil {
		t.Fatal(err)
	}
	reached := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request arrived") })
	inner := &httptest.Server{Listener: listener, Config: &http.Server{Handler: reached}}
	inner.Start()
	defer inner.Close()
	outer := httptest.NewServer(http.RedirectHandler(inner.URL, http.StatusFound))
	defer outer.Close()
	named := httptest.NewServer(reached)
	defer named.Close()

	for link, setting := range map[string]string{
		inner.URL + "?key=hidden": "", strings.Replace(named.URL, "127.0.0.1", "localhost", 1): "", outer.URL: "127.0.0.1",
	} {
		if _, err := download(t, policy(t, setting), link); !errors.Is(err, ErrForbidden) || strings.Contains(err.Error(), "hidden") {
			t.Errorf("%s gave %v", link, err)
		}
	}
}

func TestLimits(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/hops/{left}", func(w http.ResponseWriter, r *http.Request) {
		if left, _ := strconv.Atoi(r.PathValue("left")); left > 0 {
			http.Redirect(w, r, strconv.Itoa(left-1), http.StatusFound)
			return
		}
		_, _ = io.WriteString(w, "arrived"+r.Referer())
	})
	mux.HandleFunc("/announced", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(maxBytes+1))
	})
	mux.HandleFunc("/packed", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		_, _ = packer.Write(make([]byte, maxBytes+1))
		_ = packer.Close()
	})
	server := httptest.NewServer(mux)
	defer server.Close()

	loopback := policy(t, "127.0.0.1")
	if got, err := download(t, loopback, server.URL+"/hops/5"); got != "text/plain arrived" {
		t.Errorf("got %q, %v", got, err)
	}
	for path, want := range map[string]string{"/hops/6": "redirects", "/announced": "over the limit", "/packed": "over the limit", "/none": "404"} {
		if _, err := download(t, loopback, server.URL+path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", path, err, want)
		}
	}
}
