"""What a study's stored frames say in its report: tables, figures and facts."""
