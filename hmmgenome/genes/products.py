"""The coding sequence and the protein of a gene."""

from hmmgenome.genes.gene import Gene
from hmmgenome.sequence.alphabet import reverse_complement_letters
from hmmgenome.sequence.genetic_code import genetic_code
from hmmgenome.sequence.genome import Record


def coding_letters(gene: Gene, record: Record) -> bytes:
    """Return the spliced CDS in capitals, from its first whole codon to the end of its stop."""
    letters = b"".join([record.letters(start, end) for start, end in gene.parts])
    if gene.end > record.length:
        beyond = [(start - record.length, end - record.length) for start, end in gene.parts]
        letters += b"".join([record.letters(start, end) for start, end in beyond])
    if gene.strand == "-":
        letters = reverse_complement_letters(letters)
    return letters[gene.phase :].upper()


def protein(gene: Gene, letters: bytes, table: int) -> bytes:
    """Translate a gene's `coding_letters`, without the stop. Any start codon reads as M.

    A gene's attribute `transl_table` overrides `table`.
    """
    code = genetic_code(int(gene.attributes.get("transl_table", table)))
    residues = code.translate(letters[:-3] if gene.has_stop else letters)
    return b"M" + residues[1:] if gene.has_start else residues
