# Only for the processes whose NNLO corrections are unknown.
prescription: three_point
processes: [jet, dijet]
