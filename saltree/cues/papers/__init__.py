"""The cues of the papers that saltree implements, a file for each paper."""
