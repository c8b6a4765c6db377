"""Traffic, weather and land use joined to crashes."""
