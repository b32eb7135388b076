# Rscript earth.R FOLDER DEGREE: fits x.csv to y.csv, and prints the least time and the GCV.
suppressMessages(library(earth))
arguments <- commandArgs(trailingOnly = TRUE)
path <- function(name) file.path(arguments[1], paste0(name, ".csv"))
read <- function(name) as.matrix(read.csv(path(name), header = FALSE))
x <- read("x")
y <- read("y")[, 1]
times <- c()
while (length(times) < 3 || sum(times) < 2) {
  start <- Sys.time()
  model <- earth(x, y, degree = as.integer(arguments[2]))
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
}
write(format(predict(model, read("later_x")), digits = 17), path("predicted"))
cat(format(c(min(times), model$gcv), digits = 17))
