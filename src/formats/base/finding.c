/*
 * finding.c
 *	  Lists of findings.
 */
#include "formats/base/finding.h"

#include "formats/base/buffer.h"

Finding *
findings_add(Findings *findings, Severity severity, const char *rule, const char *path,
			 const char *message, const char *hint)
{
	Finding *finding = ARRAY_PUSH(findings->items, findings->count);

	*finding = (Finding){
		.severity = severity, .rule = rule, .path = path, .message = message, .hint = hint};
	return finding;
}

bool
findings_have_error(const Findings *findings)
{
	for (int i = 0; i < findings->count; i++)
		if (findings->items[i].severity == SEVERITY_ERROR)
			return true;
	return false;
}

const char *
severity_name(Severity severity)
{
	static const char *const names[] = {
		[SEVERITY_INFO] = "info", [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error"};

	return names[severity];
}
