package pdf

func joinRows(lines []line) []line { return lines }
