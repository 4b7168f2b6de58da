package server

import (
	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/approvals"
	"github.com/elizago/elizago/internal/server/channels"
	"github.com/elizago/elizago/internal/server/hub"
	"github.com/elizago/elizago/internal/server/sessions"
	"github.com/elizago/elizago/internal/server/socket"
)

// messaging is the part of the server that carries conversations.
type messaging struct {
	host *api.Host
	// sockets serves /socket.io/. It asks for the token itself, in the handshake.
	sockets   *socket.Server
	plugin    elizago.Plugin
	approvals *approvals.News
}

func newMessaging(host *api.Host) (m *messaging, err error) {
	news := approvals.NewNews(host.Data.Cluster())
	sockets := socket.New(host, news)
	sockets.Hub, err = hub.New(host, sockets)
	plugin := sockets.Hub.Plugin()
	plugin.Events = append(plugin.Events, elizago.EventHandler{On: elizago.EventApprovalChanged, Handle: news.Publish})
	return &messaging{host, sockets, plugin, news}, err
}

func (m *messaging) groups() []api.Group {
	return []api.Group{sessions.Routes(m.host, m.sockets.Hub), channels.Routes(m.host, m.sockets.Hub), approvals.Routes(m.host, m.approvals)}
}

func (m *messaging) close() {
	m.approvals.Close()
	m.sockets.Close()
}
