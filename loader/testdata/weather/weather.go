package weather

// Forecast says what tomorrow brings.
//
//agentica:tool
func Forecast(city string) string { return "rain in " + city }
