package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/server/spend"
	"github.com/elizago/elizago/internal/store"
)

func usageCommand() *cobra.Command {
	var (
		c                         client
		agent, user, from, to, by string
		limit                     int
		asJSON                    bool
	)
	cmd := &cobra.Command{
		Use: "usage", Short: "Show the tokens and the money that a running server's agents have spent", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := elizago.ParseID(agent); agent != "" && err != nil { // An id serves for a deleted agent too.
				found, err := c.find(cmd.Context(), agent)
				if err != nil {
					return err
				}
				agent = string(found.ID)
			}
			query := url.Values{"agentId": {agent}, "userId": {user}, "from": {from}, "to": {to}, "groupBy": {by}, "limit": {strconv.Itoa(limit)}}
			var report spend.Report
			if err := c.call(cmd.Context(), http.MethodGet, "/api/usage?"+query.Encode(), nil, &report); err != nil {
				return err
			} else if asJSON {
				return writeJSON(cmd.OutOrStdout(), report)
			}
			return writeUsage(cmd, report)
		},
	}
	c.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&agent, "agent", "a", "", "only the agent of this `name` or id")
	flags.StringVarP(&user, "user", "u", "", "only the person of this user `id`")
	flags.StringVar(&from, "from", "", "the first `day`, such as 2027-01-31, in UTC")
	flags.StringVar(&to, "to", "", "the last `day`")
	flags.StringVar(&by, "by", "agent,person,model", "the `columns` to group by, among day, agent, person, model and purpose")
	flags.IntVar(&limit, "limit", 1000, "the most `rows` to show")
	flags.BoolVarP(&asJSON, "json", "j", false, "print the report as JSON")
	return cmd
}

func writeUsage(cmd *cobra.Command, report spend.Report) error {
	if len(report.Rows) == 0 {
		cmd.PrintErrln("No model call was found.")
		return nil
	}
	var headings []string
	for _, column := range report.GroupBy {
		headings = append(headings, strings.ToUpper(string(column)))
	}
	last := make([]string, len(headings))
	last[0] = "Total"
	table := [][]string{append(headings, "CALLS", "INPUT", "CACHED", "OUTPUT", "TOKENS", "COST")}
	for _, row := range report.Rows {
		var labels []string
		for _, column := range report.GroupBy {
			labels = append(labels, cmp.Or(usageLabel(row, column), "-"))
		}
		table = append(table, append(labels, usageFigures(row.Sum)...))
	}
	err := writeTable(cmd.OutOrStdout(), append(table, append(last, usageFigures(report.Total)...)))
	if report.HasMore {
		cmd.PrintErrln("The total has more rows than these; raise --limit.")
	}
	if n := report.Total.Estimated; n > 0 {
		cmd.PrintErrf("~ %d tokens are estimated, as no vendor reported them.\n", n)
	}
	if n := report.Total.Unpriced; n > 0 {
		cmd.PrintErrf("? %d tokens have no price; add the models that are marked so to the server's %s.\n", n, usage.PricesSetting)
	}
	return err
}

func usageLabel(row spend.Row, column store.UsageColumn) string {
	switch column {
	case store.ByDay:
		return row.Day
	case store.ByAgent:
		return cmp.Or(row.AgentName, string(row.AgentID))
	case store.ByPerson:
		if row.UserName != "" && row.UserName != row.UserID {
			return fmt.Sprintf("%s (%.40s)", row.UserID, row.UserName)
		}
		return row.UserID
	case store.ByModel:
		return strings.Trim(row.Provider+"/"+row.Model, "/")
	default:
		return row.Purpose
	}
}

func usageFigures(sum usage.Sum) []string {
	tokens, cost := fmt.Sprint(sum.Total), "?"
	if sum.Estimated > 0 {
		tokens = "~" + tokens
	}
	if sum.Dollars != nil {
		cost = "$" + strconv.FormatFloat(*sum.Dollars, 'f', -1, 64)
		if sum.Unpriced > 0 {
			cost += " + ?"
		}
	}
	return []string{fmt.Sprint(sum.Calls), fmt.Sprint(sum.Input), fmt.Sprint(sum.CachedInput), fmt.Sprint(sum.Output), tokens, cost}
}
