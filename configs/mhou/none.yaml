prescription: none
processes: null
