"""Mail that comes in: fetching it, taking it apart, and finding what the person wrote."""
