inline int validate_arguments() { return 0; }
