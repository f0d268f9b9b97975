"""Small PDFs, written out in full."""

PICTURE = "1 0 0 rg 0 0 600 800 re f"
"""A red page without text."""
_HEBREW = (
    f"/FirstChar 32 /LastChar 126 /Widths [{'600 ' * 95}] "
    f"/Encoding << /Differences [65 {' '.join(f'/uni05D{at}' for at in range(6))}] >>"
)
_LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >> /ID [<00> <00>]"


def words(text, x=50, y=700, font="F"):
    """In the font H, the capitals A to F are the first six Hebrew letters."""
    return f"BT /{font} 12 Tf {x} {y} Td ({text}) Tj ET "


def pdf(*pages, locked=False):
    """Each page is its drawing commands."""
    helvetica = "/Type /Font /Subtype /Type1 /BaseFont /Helvetica"
    font = f"<< /Font << /F << {helvetica} >> /H << {helvetica} {_HEBREW} >> >> >>"
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for page in pages:
        content = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources {font} {content} >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, one in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{one}\nendobj\n"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {_LOCK * locked} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return (body + table + trailer).encode()


# As many programs do, it draws the labels first and the amounts after them.
INVOICE = pdf(words("Net") + words("Total", y=680) + words("1,000.00", 400) + words("1,234.50", 400, 680), PICTURE)
