"""One script for each table or benchmark. Run them from the checkout: python -m experiments.NAME"""
