# Writes the made-up R files that the reader's tests open. Run it in this folder.
crashes <- data.frame(
  id = c("007", "008", NA),
  day = as.Date(c("2024-05-02", NA, "1955-03-25")),
  time = as.POSIXct(c("2024-05-02 17:50", NA, "2024-01-02 05:10"), tz = "Europe/Madrid"),
  read = as.POSIXct(c("2024-05-02 17:50", NA, "2024-01-02 05:10"), tz = "UTC"),
  light = factor(c("Dark", NA, "Día"), levels = c("Día", "Dark", "Dusk")),
  injury = ordered(c("Slight", "Fatal", NA), levels = c("Slight", "Fatal")),
  lanes = c(2L, NA, 4L),
  speed = c(50.5, NA, 30),
  wet = c(TRUE, NA, FALSE)
)
crashes$belt <- haven::labelled(c(1, NA, 2), c(Worn = 1, `Not worn` = 2))
crashes$age <- haven::labelled(c(34, 999, 71), c(Unknown = 999))
saveRDS(tibble::as_tibble(crashes), "crashes.rds")
note <- "Made up"
save(crashes, note, file = "crashes.rda", compress = "xz")
sites <- data.frame(id = 1:2)
save(crashes, sites, file = "both.RData", compress = "bzip2")
saveRDS(list(a = 1), "list.rds")
