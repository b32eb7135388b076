"""Fitted models as files for other programs: Python, a workbook with formulas, and MATLAB's .fis."""
