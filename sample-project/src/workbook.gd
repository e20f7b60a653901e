class_name Workbook
extends RefCounted
## Reads the designers' tables straight from their .xlsx files.


## The rows of the first sheet by their id. Each maps a column's name to the cell's text.
static func rows_by_id(path: String) -> Dictionary:
	var names := {}
	var rows := {}
	for cells in read_cells(path):
		if names.is_empty() and "id" in cells.values():
			names = cells
			continue
		var row := {}
		for column in cells:
			row[names.get(column, column)] = cells[column]
		if row.get("id", "").is_valid_int():
			rows[int(row["id"])] = row
	return rows


## Each row of the first sheet, as its texts by column letter.
static func read_cells(path: String) -> Array[Dictionary]:
	var archive := ZIPReader.new()
	archive.open(path)
	var texts := RegEx.create_from_string("<t[^>]*>([^<]*)</t>").search_all(
			archive.read_file("xl/sharedStrings.xml").get_string_from_utf8())
	var cell := RegEx.create_from_string('<c r="([A-Z]+)([^>]*)><v>([^<]*)')
	var rows: Array[Dictionary] = []
	for row in archive.read_file("xl/worksheets/sheet1.xml").get_string_from_utf8().split("<row "):
		var cells := {}
		for found in cell.search_all(row):
			var value := found.get_string(3)
			var is_text := 't="s"' in found.get_string(2)
			cells[found.get_string(1)] = texts[int(value)].get_string(1).xml_unescape() if is_text else value
		rows.append(cells)
	return rows
