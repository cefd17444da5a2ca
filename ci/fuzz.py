"""Fuzz one parser, and use what it returns: python fuzz.py PARSER FOLDER [LIBFUZZER_OPTION...].

An exception that is not one of ours is printed once and its input is kept in FOLDER as
``finding-*``, where libFuzzer also puts inputs that crash or hang. Start it through fuzz.sh.
"""

import gzip
import logging
import pkgutil
import sys
import traceback
import warnings
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["markovpat"]):
    import markovpat as mp

    # The package imports lazily, and only what is imported here guides the fuzzer.
    for module in pkgutil.walk_packages(mp.__path__, "markovpat."):
        if not module.name.startswith(("markovpat.__main__", "markovpat.cli", "markovpat.report")):
            import_module(module.name)
    from markovpat.motifs.formats import FORMATS
    from markovpat.motifs.priors import DirichletMixture, choose_prior
    from markovpat.sequences import reader, records

GENOME = mp.Sequences({"chr1": "ACGTTGCANNGATCGGATCCTTGACAacgt" * 4, "chr2": "GGATCCA", "e": ""})
PROTEINS = mp.Sequences(["MKVLAAGIVCDEFHNPQRSTWY*MKV"])


def use_sequences(path, choice):
    # Small chunks put their edges inside names, lines and records.
    records.PIECE_SIZE = reader.SAMPLE_SIZE = (4096, 64, 13, 5)[choice % 4]
    alphabet = (None, "dna", "protein", "ab01")[choice // 4 % 4]
    sequences = mp.read_sequences(path, alphabet=alphabet, mask_lowercase=choice >= 128)
    assert len(list(sequences.names)) == len(list(sequences))
    assert mp.count_words(sequences, 2, threads=1).windows == sequences.stretches.windows(2)


def use_patterns(path, choice):
    patterns = path if choice % 2 else path.read_text(errors="replace")
    sequences, strands = (PROTEINS, "forward") if choice & 2 else (GENOME, "both")
    mp.pattern_sites(sequences, patterns, strands=strands, mismatches=choice // 128, threads=1)


def use_motifs(path, choice):
    motifs = mp.read_motifs(path)
    mp.write_motifs(motifs, path, format=list(FORMATS)[choice % 4])
    sequences = GENOME if motifs[0].alphabet.complementable else PROTEINS
    mp.scan(motifs[:1], sequences, pvalue=0.1, threads=1)


def use_priors(path, choice):
    choose_prior(DirichletMixture.load(path), (GENOME, PROTEINS)[choice % 2].alphabet).save(path)


def use_models(path, choice):
    model = mp.read_background(path) if choice % 2 else mp.MarkovModel.load(path)
    assert abs(model.chain.stationary.sum() - 1) < 1e-6
    model.simulate(20)


def use_regions(path, choice):
    records.PIECE_SIZE = (4096, 13)[choice % 2]
    peaks = mp.read_sequences(GENOME, regions=path)
    peaks.locate(peaks.starts[:-1])


def sequence_samples(path):
    fasta = b";note\n>a first\nACGTNNacgt\r\nAC-GT\n\n>b\nUUGA*\n"
    yield from (fasta, gzip.compress(fasta), b">p\nMKVLAAGIVEFPQ*\n", b"1 acgtacgtac gtacg 15\n")
    yield b"@r1\nACGT\n+\n@III\n@r2\nAC\nGN\n+r2\nII\nII\n"
    yield b"LOCUS       X                          4 bp    DNA     linear   UNK 01-JAN-1980\n" + (
        b"ORIGIN\n        1 acgt\n//\n"
    )
    yield b"ID   X; SV 1; linear; DNA; STD; UNC; 4 BP.\nSQ   Sequence 4 BP;\n     acgt 4\n//\n"


def pattern_samples(path):
    yield from (b"TTGACAN{15,19}TATAAT", b"[AG]GGAGG|(GA|TC){2,3}[^C]?", b"5'-GGTCTC(1/5)-3'")
    yield from (
        b"<M-x(2,4)-[LIVM]-{P}-C>.",
        b"name\tpattern\nEcoRI\tG^AATTC\n",
        b">chi\nGCTGGTGG\n",
    )
    yield from (b'"a","GATC"\nb,GAN{1,2}TC\n', b"ID   ZN; PATTERN.\nPA   C-x(2)-\nPA   [DE].\n//\n")


def motif_samples(path):
    motif = mp.Motif([[0.7, 0.1, 0.1, 0.1], [0, 0.5, 0.5, 0], [0, 0, 0, 1]], name="a")
    for format in FORMATS:
        mp.write_motifs([motif, motif.reverse_complement()], path, format=format)
        yield path.read_bytes()
    yield from (b"1 2 3\n4 5 6\n7 8 9\n0 1 2\n", b">s 1\naaACGTt\n>s 2\ncACGAtt\n")
    yield b'MEME version 5\nALPHABET "x"\nA ~ T\nC ~ G\nEND ALPHABET\nMOTIF m width = 1\n' + (
        b"log-odds matrix: alength= 4 w= 1 E= 1e-999\n100 -100 0 -1200\n"
    )


def prior_samples(path):
    DirichletMixture([[1, 2, 3, 4], [0.1, 0.1, 0.1, 0.1]], [0.25, 0.75]).save(path)
    yield path.read_bytes()
    yield b"Alphabet= TGCA\nNumDistr= 1\nNumber= 0\nMixture= 1\nB= 2\nAlpha= .1 .2 .3 .4\n"


def model_samples(path):
    fitted = mp.MarkovModel.fit(GENOME, 1, strands="both")
    for model in fitted, mp.CodonModel.fit(GENOME, 0), mp.MarkovModel([[0, 1], [1, 0]], "ab"):
        model.save(path)
        yield path.read_bytes()
    mp.write_background(fitted, path)
    yield path.read_bytes()


def region_samples(path):
    yield b"track name=peaks\n# note\nchr1\t0\t10\nchr1\t5\t120\tpeak\t0\t-\nchr2 1 7\n"
    yield b"chrom\tstart\tend\r\ne\t0\t0\r\n"


PARSERS = {
    "sequences": (use_sequences, sequence_samples),
    "patterns": (use_patterns, pattern_samples),
    "motifs": (use_motifs, motif_samples),
    "priors": (use_priors, prior_samples),
    "models": (use_models, model_samples),
    "regions": (use_regions, region_samples),
}


def main(parser, folder, *options):
    use, samples = PARSERS[parser]
    # Rewriting a file on disk would take longer than parsing it.
    path, corpus, seen = Path(f"/dev/shm/markovpat-{parser}"), Path(folder, "corpus"), set()
    corpus.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(samples(path)):
        for choice in range(4):
            (corpus / f"sample-{number}-{choice}").write_bytes(bytes([choice]) + sample)

    def try_input(data):
        """The first byte chooses the options, and the rest is the file."""
        path.write_bytes(data[1:])
        try:
            use(path, data[0] if data else 0)
        except mp.MarkovpatError as error:
            str(error)
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            if (place := f"{Path(last.filename).stem}-{last.lineno}") not in seen:
                seen.add(place)
                Path(folder, f"finding-{place}").write_bytes(data)
                traceback.print_exc()

    logging.disable()
    warnings.simplefilter("ignore")
    warnings.simplefilter("error", RuntimeWarning)
    atheris.Setup([parser, f"-artifact_prefix={folder}/finding-", *options, str(corpus)], try_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
