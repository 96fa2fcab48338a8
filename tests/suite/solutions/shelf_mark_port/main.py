"""Give a shelf mark to each book on stdin."""

import sys


def letters(text):
    kept = ""
    for char in text.lower():
        if char.isalnum():
            kept += char
    return kept


def author_code(author):
    if not author:
        return "ANON"
    names = author.split(" & ")
    surname = names[0].split(",")[0].lower()
    for particle in ("van ", "von ", "de ", "der "):
        surname = surname.removeprefix(particle)
    surname = letters(surname)
    code = surname[0]
    for char in surname[1:]:
        if char not in "aeiou" and char != code[-1]:
            code += char
    code = code[:4].upper().ljust(4, "-")
    return code + "+" + str(len(names) - 1) if names[1:] else code


def title_code(title):
    words = []
    for word in title.split(":")[0].replace("-", " ").split():
        if letters(word) not in ("the", "a", "an", "of", "and", "in"):
            words.append(letters(word))
    if len(words) == 1:
        return words[0][:3]
    code = ""
    for word in words[:3]:
        code += word if word.isdigit() else word[0]
    return code


def year_code(year):
    if not year.isdigit():
        return "nd"
    if int(year) < 1900:
        return "c" + str(int(year) // 100 + 1)
    return ("'" if int(year) < 2000 else "") + year[2:]


def section(form, pages):
    if form == "atlas" or pages >= 750:
        return "BIG"
    if form == "poems" or form == "play":
        return "LIT"
    if form == "novel":
        return "FIC" if pages >= 120 else "NOV"
    return "GEN"


def main(lines):
    given = []
    for line in lines:
        fields = line.split("|")
        place = section(fields[3], int(fields[4]))
        mark = " ".join(
            [place, author_code(fields[0]), title_code(fields[1]), year_code(fields[2])]
        )
        copies = given.count(mark)
        given.append(mark)
        print(mark + " /" + chr(97 + copies) if copies else mark)


if __name__ == "__main__":
    main(sys.stdin.read().splitlines())
