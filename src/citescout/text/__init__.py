"""Decoding, words, stems, language, sentences and figures: one of each."""
