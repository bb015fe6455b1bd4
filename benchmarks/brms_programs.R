# Has brms write the Stan program and the data of each formula below, with its default priors unless one is given.
#
#     Rscript benchmarks/brms_programs.R FOLDER
#
# FOLDER also gets verdicts.tsv, whose verdicts are model-labelled. By default the slopes are flat, and the intercept
# has a Student-t prior with 3 degrees of freedom, at the means of the covariates.

suppressMessages(library(brms))
folder <- commandArgs(trailingOnly = TRUE)[1]
dir.create(folder, showWarnings = FALSE, recursive = TRUE)

set.seed(1)
n <- 60
d <- data.frame(x = round(rnorm(n), 2), z = round(runif(n), 2), g = gl(6, 10), h = gl(5, 1, n), f = gl(3, 1, n), t = 1:n)
eta <- 0.5 * d$x + rnorm(6, sd = 0.5)[d$g]
d <- within(d, {
  y <- round(eta + rnorm(n), 2)
  y2 <- round(y / 2 + rnorm(n), 2)
  hit <- rbinom(n, 1, plogis(eta))
  size <- 5 + t %% 4
  hits <- rbinom(n, size, plogis(eta))
  count <- rnbinom(n, size = 3, mu = exp(0.7 + eta))
  time <- round(rgamma(n, 2, exp(-eta)), 2) + 0.01
  share <- round(0.02 + 0.96 * plogis(y), 3)
  grade <- cut(y, c(-Inf, -0.7, 0, 0.7, Inf), labels = FALSE)
  kind <- factor(sample(c("a", "b", "c"), n, replace = TRUE))
  dose <- sample(0:3, n, replace = TRUE)
  is_censored <- rbinom(n, 1, 0.3)
  w <- round(runif(n, 0.5, 2), 1)
  spent <- time * hit
  twice_x <- 2 * x
  above_mean <- as.integer(x > mean(x))
  above_one <- as.integer(x > 1)
  none_in_3 <- count * (f != 3)
  y_missing <- replace(y, c(3, 17), NA)
})

verdicts <- NULL
case <- function(name, verdict, formula, family = gaussian(), data = d, ...) {
  path <- file.path(folder, name)
  writeLines(make_stancode(formula, data, family = family, ...), paste0(path, ".stan"))
  given <- lapply(unclass(make_standata(formula, data, family = family, ...)), function(value) {
    if (is.null(dim(value)) && length(value) == 1) jsonlite::unbox(as.vector(value)) else unclass(value)
  })
  jsonlite::write_json(given, paste0(path, ".json"), digits = NA, na = "string")
  verdicts <<- rbind(verdicts, data.frame(name, verdict))
}

# The design has full rank, and nothing is separated.
case("gaussian", "proper", y ~ x + z + f)
case("student", "proper", y ~ x + z, student())
case("skew_normal", "proper", y ~ x, skew_normal())
case("quantile", "proper", bf(y ~ x, quantile = 0.25), asym_laplace())
case("bernoulli", "proper", hit ~ x + z, bernoulli())
case("probit", "proper", hit ~ x + z, bernoulli("probit"))
case("cloglog", "proper", hit ~ x, bernoulli("cloglog"))
case("binomial", "proper", hits | trials(size) ~ x + f, binomial())
case("beta_binomial", "proper", hits | trials(size) ~ x, beta_binomial())
case("poisson", "proper", count ~ x + f + offset(log(w)), poisson())
case("negbinomial", "proper", count ~ x, negbinomial())
case("geometric", "proper", count ~ x, geometric())
case("gamma", "proper", time ~ x, Gamma("log"))
case("exponential", "proper", time ~ x, exponential())
case("lognormal", "proper", time ~ x, lognormal())
case("weibull", "proper", time ~ x, weibull())
case("exgaussian", "proper", time ~ x, exgaussian())
case("beta", "proper", share ~ x, Beta())
case("cumulative", "proper", grade ~ x, cumulative())
case("cumulative_probit", "proper", grade ~ x, cumulative("probit"))
case("sratio", "proper", grade ~ x, sratio())
case("acat", "proper", grade ~ x, acat())
case("categorical", "proper", kind ~ x, categorical())
case("zero_inflated_poisson", "proper", count ~ x, zero_inflated_poisson())
case("zero_inflated_negbinomial", "proper", count ~ x, zero_inflated_negbinomial())
case("hurdle_poisson", "proper", count ~ x, hurdle_poisson())
case("hurdle_lognormal", "proper", bf(spent ~ x, hu ~ z), hurdle_lognormal())
case("hurdle_gamma", "proper", spent ~ x, hurdle_gamma())

case("intercepts", "proper", y ~ x + (1 | g))
case("slopes", "proper", y ~ x + (1 + x | g))
case("crossed", "proper", hit ~ x + (1 | g) + (1 | h), bernoulli())
case("poisson_slopes", "proper", count ~ x + (1 + x | g), poisson())
case("cumulative_intercepts", "proper", grade ~ x + (1 | g), cumulative())
case("membership", "proper", y ~ x + (1 | mm(g, h)))
case("meta_analysis", "proper", y | se(w) ~ x + (1 | t))
case("spline", "proper", y ~ s(x))
case("spline_poisson", "proper", count ~ z + s(x, k = 5), poisson())
case("monotonic", "proper", y ~ x + mo(dose))
case("gp", "proper", y ~ z + gp(x), data = d[1:20, ])
case("gp_basis", "proper", y ~ z + gp(x, k = 8, c = 1.25))
case("ar", "proper", y ~ x + ar(t))
case("censored", "proper", time | cens(is_censored) ~ x, weibull())
case("censored_gaussian", "proper", y | cens(is_censored) ~ x)
case("truncated", "proper", count | trunc(lb = 1) ~ x, poisson(), data = subset(d, count > 0))
case("truncated_gaussian", "proper", time | trunc(lb = 0) ~ x)
case("weights", "proper", y | weights(w) ~ x)
case("distributional", "proper", bf(y ~ x, sigma ~ x))
case("unequal_variances", "proper", bf(y ~ f, sigma ~ f))
case("multivariate", "proper", bf(mvbind(y, y2) ~ x) + set_rescor(TRUE))
case("two_families", "proper", bf(y ~ x) + bf(count ~ x, family = poisson()) + set_rescor(FALSE))
case("missing", "proper", y_missing | mi() ~ x)
case("measurement_error", "proper", y ~ me(x, w),
     prior = c(prior(normal(0, 5), class = b), prior(normal(0, 5), class = meanme), prior(exponential(1), class = sdme)))
case("horseshoe", "proper", y ~ x + twice_x + z, prior = prior(horseshoe(1)))
case("mixture", "proper", y ~ 1, mixture(gaussian, gaussian), data = subset(d, !duplicated(y)))
case("nonlinear", "proper", bf(time ~ a * exp(b * x), a + b ~ 1, nl = TRUE),
     prior = prior(normal(1, 2), nlpar = a) + prior(normal(0, 2), nlpar = b))
case("prior_only", "proper", y ~ x, prior = prior(normal(0, 1), class = b), sample_prior = "only")
case("threaded", "proper", y ~ x + (1 | g), threads = threading(2))
case("unnormalised", "proper", count ~ x + (1 | g), poisson(), normalize = FALSE)
case("qr", "proper", bf(y ~ x + z, decomp = "QR"))

# The likelihood does not fall along a ray, on which the intercept's prior falls as the fourth power.
case("separated_off_centre", "proper", above_one ~ x, bernoulli())
case("empty_cell", "proper", none_in_3 ~ f, poisson())

# It does not fall along a ray on which the priors are flat.
case("dummy_trap", "improper", y ~ 0 + f + z + I(1 - z))
case("collinear", "improper", y ~ x + twice_x)
case("collinear_groups", "improper", count ~ x + twice_x + (1 + x | g), negbinomial())
case("collinear_spline", "improper", y ~ x + twice_x + s(z))
case("separated", "improper", above_mean ~ x, bernoulli())
case("separated_flat_intercept", "improper", above_one ~ 0 + Intercept + x, bernoulli())
case("separated_groups", "improper", above_mean ~ x + (1 | g), bernoulli())
case("separated_categorical", "improper", ifelse(above_mean == 1, "c", c("a", "b")) ~ x, categorical())
case("empty_cell_flat", "improper", none_in_3 ~ 0 + f, poisson())
case("all_censored_cell", "improper", time | cens(as.integer(f == 3)) ~ 0 + f, weibull())
case("inflation_by_cell", "improper", bf(count ~ x, zi ~ 0 + f), zero_inflated_poisson())
case("mixture_of_slopes", "improper", y ~ x, mixture(gaussian, gaussian))
case("nonlinear_flat", "improper", bf(time ~ a * exp(b * z), a + b ~ 1, nl = TRUE))

# One component can shrink onto two equal responses, and the prior of its scale is flat near 0.
case("mixture_with_ties", "improper", y ~ 1, mixture(gaussian, gaussian))

write.table(verdicts, file.path(folder, "verdicts.tsv"), sep = "\t", quote = FALSE, row.names = FALSE)
