"""Fitted models as files for other programs: Python, a workbook and MATLAB's .fis."""
