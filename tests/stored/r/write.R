# Writes the files beside it. It needs the package bit64, and a locale in UTF-8.
stems <- data.frame(
  id = bit64::as.integer64(c("9007199254740993", NA, "3")),
  tag = c(100000000000, 123456789012, 0.5),
  soil = addNA(factor(c("clay", NA, "sand"))),
  vigor = factor(c("low", "high", NA), c("low", "high"), ordered = TRUE)
)
stems$light <- scale(c(1, 2, 3))
stems$shade <- cbind(c(1, 2, 3), c(4, 5, 6))
stems$date <- as.POSIXlt(c("2018-06-30", NA, "1999-12-31"), tz = "UTC")
saveRDS(stems, "classes.rds")

# As R on Windows writes it: text in the encoding that the header names.
bytes <- serialize(data.frame(species = rawToChar(as.raw(c(0x68, 0xea, 0x74, 0x72, 0x65)))), NULL)
writeBin(c(bytes[1:17], as.raw(6), charToRaw("CP1252"), bytes[-(1:23)]), "windows.rds")
