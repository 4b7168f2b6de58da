package e2e

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/elizago/elizago/internal/vendortest"
)

func (s *server) chatSays(want string) {
	s.Helper()
	if output, _ := s.command("chat", "--message", "[say:Hello.]").CombinedOutput(); !strings.Contains(string(output), want) {
		s.Errorf("want %q in:\n%s", want, output)
	}
}

func TestAProxyInDotEnvIsUsed(t *testing.T) {
	s := newServer(t)
	var tunnels atomic.Int32
	proxy := s.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			tunnels.Add(1)
		}
		http.Error(w, "the proxy was asked", http.StatusForbidden)
	})
	// Go takes no proxy for loopback. This address is the same machine by another name.
	address := strings.Replace(s.model.URL, "http://127.0.0.1", "0.0.0.0", 1) + "/v1"
	s.env = append(s.env, "OPENAI_BASE_URL=http://"+address)
	s.save(".env", "http_proxy="+proxy)
	s.chatSays("the proxy was asked")
	s.save(".env", "HTTP_PROXY="+proxy+"\nNO_PROXY=0.0.0.0")
	s.chatSays("Hello.")

	s.env = append(s.env, "OPENAI_BASE_URL=https://"+address)
	s.save(".env", "HTTPS_PROXY="+proxy)
	if s.chatSays("elizago doctor"); tunnels.Load() == 0 {
		t.Error("the proxy was asked for no tunnel")
	}
}

func TestCertificatesInDotEnvAreUsed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems have their own store of certificates")
	}
	s := newServer(t)
	secure := httptest.NewTLSServer(s.model.Config.Handler)
	t.Cleanup(secure.Close)
	s.env = append(s.env, "OPENAI_BASE_URL="+secure.URL+"/v1")
	s.chatSays("unknown authority")
	s.save("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
	s.save(".env", "SSL_CERT_FILE=ca.pem")
	s.chatSays("Hello.")
}

func TestTheTimeZoneInDotEnvIsUsed(t *testing.T) {
	s := newServer(t, "LOG_LEVEL=info")
	s.save(".env", "TZ=Asia/Kathmandu")
	s.start().stop()
	if !strings.Contains(s.log.String(), "+05:45") {
		t.Errorf("got:\n%s", &s.log)
	}
}

func TestABaseURLAloneLoadsItsPlugin(t *testing.T) {
	for setting, vendor := range map[string]vendortest.Vendor{
		"ANTHROPIC_BASE_URL": vendortest.Anthropic, "OPENROUTER_BASE_URL": vendortest.OpenRouter,
		"GROQ_BASE_URL": vendortest.Groq, "GOOGLE_BASE_URL": vendortest.Gemini,
	} {
		t.Run(setting, func(t *testing.T) {
			s := newServer(t, "OPENAI_BASE_URL=", "OPENAI_API_KEY=")
			s.save(".env", "ANTHROPIC_API_KEY=   # paste yours here")
			gateway := vendor.Without("key")
			s.withVendor(setting, gateway, func(*vendortest.Request) []vendortest.Part { return []vendortest.Part{{Text: "From the gateway."}} })
			s.chatSays("From the gateway.")
		})
	}
}
