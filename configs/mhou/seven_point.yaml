prescription: seven_point
processes: null  # all
