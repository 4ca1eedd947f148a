# Turns --help into the sections of a man page. The help is paragraphs: prose, or a heading that
# ends in a colon, above indented lines. Two spaces part a term from its meaning.

function escaped(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    gsub(/~/, "\\(ti", text)
    gsub(/…/, "...", text)
    return "\\&" text
}

function section(title) {
    if (title != current)
        print ".SH " title
    current = title
}

function synopsis(text) {
    if (!verb)
        section("SYNOPSIS")
    print "\\fB" escaped(text) "\\fR"
}

# A verb's help repeats the options that all verbs take.
function begin(title) {
    heading = title
    if (verb && title == "Options of every verb")
        return
    if (verb) {
        if (title == "Examples")
            print ".PP\nExamples:"
    } else if (title ~ /^Options/) {
        section("OPTIONS")
    } else if (title == "Examples") {
        section("EXAMPLES")
    } else if (title != "Usage") {
        section("OVERVIEW")
        print ".SS " escaped(title)
    }
}

function item(text,    gap) {
    gap = match(text, /  +/)
    print ".TP\n\\fB" escaped(substr(text, 1, gap - 1)) "\\fR"
    print escaped(substr(text, gap + RLENGTH))
}

/^@VERB / { verb = substr($0, 7); section("VERBS"); print ".SS " escaped(verb); heading = ""; next }
/^$/ { heading = ""; parted = 1; next }
/^Usage: / { synopsis(substr($0, 8)); next }
(parted || NR == 1) && /^[A-Z][A-Za-z, ]*:$/ { begin(substr($0, 1, length($0) - 1)); parted = 0; next }
heading == "Options of every verb" { next }
heading == "Usage" { synopsis(substr($0, 3)); next }
heading == "Examples" { print ".RS\n.EX\n" escaped(substr($0, 3)) "\n.EE\n.RE"; next }
heading { item(substr($0, 3)); next }
{
    if (current == "SYNOPSIS")
        section("DESCRIPTION")
    else if (parted)
        print ".PP"
    parted = 0
    print escaped($0)
}
