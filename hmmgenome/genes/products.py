"""The coding sequence and the protein of a gene."""

from collections import defaultdict
from collections.abc import Sequence
from io import BytesIO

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


def proteins(genes: Sequence[Gene], coding: Sequence[bytes], table: int) -> list[bytes]:
    """Translate the genes' `coding_letters` together, without stops. Any start codon reads as M.

    A gene's attribute `transl_table` overrides `table`.
    """
    members = defaultdict(list)
    for index, gene in enumerate(genes):
        members[int(gene.attributes.get("transl_table", table))].append(index)
    found = [b""] * len(genes)
    for own_table, indices in members.items():
        codons = [coding[index][: len(coding[index]) // 3 * 3] for index in indices]
        translated = BytesIO(genetic_code(own_table).translate(b"".join(codons)))
        for index, letters in zip(indices, codons, strict=True):
            gene, residues = genes[index], translated.read(len(letters) // 3)
            residues = residues[:-1] if gene.has_stop else residues
            found[index] = b"M" + residues[1:] if gene.has_start else residues
    return found


def protein(gene: Gene, letters: bytes, table: int) -> bytes:
    return proteins([gene], [letters], table)[0]
