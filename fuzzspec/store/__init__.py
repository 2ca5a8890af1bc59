"""Files that people keep or edit: settings, cases, known findings, the corpus, reports."""
